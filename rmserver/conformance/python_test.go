//go:build all

package conformance

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestYarnAPIClientWorksUnmodified(t *testing.T) {
	python := pythonWith(t, "testdata/requirements.txt")
	for name, simple := range map[string]bool{"with a token": false, "with its own SimpleAuth": true} {
		t.Run(name, func(t *testing.T) {
			s := rmtest.Start(t, rmtest.Options{SimpleAuth: simple})
			mustExec(t, python, "testdata/yarn_api_client_calls.py", s.URL, s.Token)
		})
	}
}

// pythonWith returns the interpreter of a venv that has the requirements. It stays in the user's cache.
func pythonWith(t *testing.T, requirements string) string {
	t.Helper()
	digest := sha256.Sum256(result(os.ReadFile(requirements))(t))
	venv := filepath.Join(result(os.UserCacheDir())(t), "localyarn", fmt.Sprintf("venv-%.4x", digest))
	python, complete := filepath.Join(venv, "bin", "python"), filepath.Join(venv, "complete")
	if !fileExists(complete) || !fileExists(python) {
		mustExec(t, "python3", "-m", "venv", "--clear", venv)
		mustExec(t, python, "-m", "pip", "install", "--quiet", "--requirement", requirements)
		check(t, os.WriteFile(complete, nil, 0o600))
	}
	return python
}

func mustExec(t *testing.T, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = append(os.Environ(), "no_proxy=127.0.0.1,"+os.Getenv("no_proxy"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", name, args[0], err, out)
	}
}
