package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Python returns the interpreter of a venv that has the packages of a requirements file.
// The venv stays in the user's cache.
func Python(tb testing.TB, requirements string) string {
	tb.Helper()
	text, err := os.ReadFile(requirements)
	must(tb, err)
	cache, err := os.UserCacheDir()
	must(tb, err)
	venv := filepath.Join(cache, "rmtest", fmt.Sprintf("venv-%.4x", sha256.Sum256(text)))
	python, complete := filepath.Join(venv, "bin", "python"), filepath.Join(venv, "complete")
	if !exists(complete) || !exists(python) {
		Output(tb, "python3", "-m", "venv", "--clear", venv)
		Output(tb, python, "-m", "pip", "install", "--quiet", "--requirement", requirements)
		must(tb, os.WriteFile(complete, nil, 0o600))
	}
	return python
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Output runs a program that must succeed, and returns its standard output.
func Output(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(tb.Context(), program, args...)
	cmd.Env = append(os.Environ(), "no_proxy=127.0.0.1,"+os.Getenv("no_proxy"))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s %s: %v\n%s%s", program, args[0], err, out, &stderr)
	}
	return string(out)
}
