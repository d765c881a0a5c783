package api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestSearchForScriptsIsBounded(t *testing.T) {
	var l api.Launch
	l.Commands.Command = "sh a.sh"
	l.Files = map[string]string{
		"a.sh":  "sh early\n" + strings.Repeat("true\n", 30011) + "sh late\n",
		"b.sh":  "true\n",
		"early": "true\n",
		"late":  "true\n",
	}
	if got, want := l.ShellScripts(), []string{"a.sh", "b.sh", "early"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
