package textfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

func TestSecretIsTheSameWhereverItWasSaved(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	for _, want := range []string{"x", "sésame 🔑", " ends in a blank "} {
		saved := rig.SavedOnWindows(want + "\n")
		saved["no line end"] = want
		for way, text := range saved {
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if got, err := textfile.ReadSecret(file); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", way, got, err, want)
			}
		}
	}
}

func TestBytesWithoutAMarkAreNotGuessedAt(t *testing.T) {
	for _, data := range []string{"", "\xff", "s\xe9same\r\n", "a\x00b\x00"} {
		if got := textfile.Decode([]byte(data)); string(got) != data {
			t.Errorf("%q became %q", data, got)
		}
	}
}
