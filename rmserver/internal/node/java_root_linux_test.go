//go:build all

package node

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

func TestARootAgentOffersNoJavaThatTheContainersUserCannotRead(t *testing.T) {
	box := sandbox{user: "nobody", Sandbox: executor.Sandbox{WorkDir: DefaultWorkDir, Account: &executor.Account{UID: 65534, GID: 65534}}}
	home := installJava(t) // with mode 700
	want := java{problem: "containers run as nobody, who cannot read " + home + "/bin/java"}
	if got := box.checkJava(home); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	for _, path := range []string{home + "/bin/java", home + "/bin", home, filepath.Dir(home), filepath.Dir(filepath.Dir(home))} {
		if err := os.Chmod(path, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if got := box.checkJava(home); got != (java{home: home}) {
		t.Errorf("once everyone may read it, got %+v", got)
	}
}
