//go:build all

package hadoop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Hadoop replaces a lost instance, and a lost master, without counting either. The
// scripts are run here as a node would run the replacement.
func TestReplacementOfALostContainerRunsNothingAndEndsAsNodeLost(t *testing.T) {
	for _, c := range []struct {
		variable, identity string
		lost               bool
	}{
		{jobVariable, "YARN_SHELL_ID=2", false},
		{jobVariable, "YARN_SHELL_ID=3", true},
		{masterVariable, "CONTAINER_ID=container_e09_1_0001_08_000001", false},
		{masterVariable, "CONTAINER_ID=container_e09_1_0001_09_000001", true},
	} {
		dir := t.TempDir()
		job := api.Submission{Instances: 2, MaxAttempts: 8, Launch: api.Launch{Commands: api.Commands{Command: "echo ran"}}}
		launch, err := shellLaunch(job, "")
		if err == nil {
			err = os.MkdirAll(filepath.Join(dir, "bin"), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, "bin", "java"), []byte("#!/bin/sh\necho ran\n"), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "/bin/bash", "-c", strings.ReplaceAll(unpackAndRun(c.variable), "<LOG_DIR>", "."))
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "JAVA_HOME=" + dir, c.identity, c.variable + "=" + launch.Environment[c.variable]}
		out, err := cmd.CombinedOutput()
		if !c.lost {
			if err != nil || string(out) != "ran\n" {
				t.Errorf("%s gave %q and %v, want it to run", c.identity, out, err)
			}
			continue
		}
		quoted, _ := os.ReadFile(filepath.Join(dir, "prelaunch.err")) // only an instance has one
		app := appReport{App: api.App{
			State: api.AppFinished, FinalStatus: api.StatusFailed, Tags: commandTag, Diagnostics: string(out) + string(quoted),
		}}
		app.complete()
		if err == nil || strings.Contains(string(out), "ran\n") || app.EndReason != api.EndNodeLost {
			t.Errorf("%s gave %q and %v, which reads as %s; want a failure that reads as NODE_LOST",
				c.identity, app.Diagnostics, err, app.EndReason)
		}
	}
}
