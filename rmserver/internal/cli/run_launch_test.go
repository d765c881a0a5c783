package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestRunTakesScriptsFromWindowsAndLeavesDataAlone(t *testing.T) {
	s, dir := rmtest.Start(t, rmtest.Options{}), t.TempDir()
	t.Setenv("YARN_ENDPOINTS", s.URL)
	t.Setenv("YARN_TOKEN_FILE", s.TokenFile)
	file := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return "--file=" + filepath.Join(dir, name)
	}
	const data, hex = "\ufeffa\r\n\ufeff\r", "efbbbf610d0aefbbbf0d"
	const script = "#!/bin/sh\nfor i in 1\ndo\n{ cat data; printf %s \"$1\"; } | od -An -tx1 | tr -d ' \\n'\ndone\n"
	saved := rig.SavedOnWindows(script)
	for _, args := range [][]string{
		{file("a", saved["UTF-8 BOM"]), "--", "./a", data},
		{file("b", saved["UTF-16 LE"]), "--", "./b", data},
		{"--", "sh", "-ec", strings.TrimSuffix(saved["UTF-8 BOM"], "\n"), "name", data}, // as "$(cat script)" gives it
	} {
		if got := rmtest.MustRun(t, append([]string{"run", file("data", data)}, args...)...); strings.TrimSpace(got) != hex+hex {
			t.Errorf("%q printed %q, want %s twice", args, got, hex)
		}
	}
	got := rmtest.Run(t, "run", file("table", rig.SavedOnWindows("a,b\n")["UTF-16 LE"]), "--", "cat", "table")
	if got.Code != 2 || !strings.Contains(got.Stderr, "table is not UTF-8 text") {
		t.Errorf("data in UTF-16 gave %+v, want a refusal", got)
	}
}
