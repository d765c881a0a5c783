//go:build all

package faults

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The jobs of the second stage are submitted while no server is active.
const configuration = `
terraform {
  required_providers {
    yarn = { source = "yarnform/yarn" }
  }
}

resource "yarn_queue" "etl" {
  name     = "etl"
  capacity = "1w"
}

resource "yarn_application" "waited_for" {
  count       = 2
  name        = "waited-for"
  queue       = yarn_queue.etl.path
  command     = file("job.sh")
  environment = { DIR = path.cwd }
  memory_mb   = 128
  lifetime    = "1h"
  wait_for    = "finished"
}

resource "terraform_data" "outage" {
  provisioner "local-exec" {
    command = file("gate.sh")
  }
}

resource "yarn_queue" "adhoc" {
  name       = "adhoc"
  capacity   = "0%" # so that no running job is warned of a smaller guarantee
  depends_on = [terraform_data.outage]
}

resource "yarn_application" "second_stage" {
  count       = 3
  name        = "second-stage"
  queue       = yarn_queue.etl.path
  command     = file("job.sh")
  environment = { DIR = path.cwd }
  memory_mb   = 128
  wait_for    = "finished"
  depends_on  = [terraform_data.outage]
}

output "ends" {
  value = join(" ", concat(yarn_application.waited_for[*].end_reason, yarn_application.second_stage[*].end_reason))
}
`

// terraformFor writes a configuration, and returns a function that starts Terraform on it, with
// the built provider, as the leader of a process group.
func terraformFor(t *testing.T, c *minicluster.Cluster, hcl string) func(args ...string) *rig.Process {
	plugins := t.TempDir()
	build := exec.Command("go", "build", "-ldflags=-s -w",
		"-o", filepath.Join(plugins, "terraform-provider-yarn"), "github.com/yarnform/terraform-provider-yarn")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name, text := range map[string]string{
		"main.tf": hcl, "job.sh": recordRun + awaitRelease, "gate.sh": "DIR=.; " + awaitRelease,
		"cli.tfrc": fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"yarnform/yarn\" = %q\n  }\n}\n", plugins),
	} {
		check(t, os.WriteFile(filepath.Join(c.Dir, name), []byte(text), 0o600))
	}
	return func(args ...string) *rig.Process {
		return rig.Start(t, "terraform "+args[0], append([]string{
			"perl", "-e", "setpgrp; exec @ARGV", "env", "-i", "PATH=" + os.Getenv("PATH"), "HOME=" + c.Dir,
			"CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + filepath.Join(c.Dir, "cli.tfrc"),
			"YARN_ENDPOINTS=" + strings.Join(c.URLs(), ","), "YARN_TOKEN=" + c.Token,
			"sh", "-c", `cd "$HOME" && exec "$@" -no-color`, "sh", cmp.Or(os.Getenv("TERRAFORM"), "terraform"),
		}, args...)...)
	}
}

func TestTerraformApplyFinishesWhileTheActiveServerIsKilled(t *testing.T) {
	t.Parallel()
	c := startCluster(t, rig.StartEtcd(t), rmtest.Options{NoNode: true})
	addAgents(c, 1)
	terraform := terraformFor(t, c, configuration)
	apply := terraform("apply", "-auto-approve")
	rig.Eventually(t, "the first stage runs", func() bool {
		if _, exited := apply.Exited(); exited {
			t.Fatal("terraform ended early")
		}
		return len(recordedRuns(c)) == 2
	})
	active, _ := c.AwaitActive()
	active.Kill()
	release(c)
	if apply.Wait() != 0 {
		t.Fatal("the apply failed")
	}
	wantText(t, apply.Output(), "8 added", `ends = "SUCCEEDED SUCCEEDED SUCCEEDED SUCCEEDED SUCCEEDED"`)
	if strings.Count(apply.Output(), "Warning:") != 1 { // dev_overrides always gives one
		t.Error("the apply warned")
	}

	apps, err := c.Client.Apps(t.Context(), api.AppFilter{})
	check(t, err)
	if len(apps) != 5 || len(c.Lines("runs")) != 5 {
		t.Errorf("got %d applications and the runs %v, want five of each", len(apps), recordedRuns(c))
	}
	if terraform("plan", "-detailed-exitcode").Wait() != 0 {
		t.Error("the next plan is not empty")
	}
}

// A CI runner cancels a job in this way.
func TestSIGTERMToTheWholeProcessGroupKeepsTheIDInTheState(t *testing.T) {
	t.Parallel()
	c := startCluster(t, nil, rmtest.Options{NoNode: true})
	addAgents(c, 1)
	apply := terraformFor(t, c, configuration)("apply", "-auto-approve", "-target=yarn_application.waited_for[0]")
	rig.Eventually(t, "the job runs", func() bool { return len(recordedRuns(c)) == 1 })
	check(t, syscall.Kill(-apply.PID(), syscall.SIGTERM))
	apply.Wait()

	apps, err := c.Client.Apps(t.Context(), api.AppFilter{})
	check(t, err)
	state, err := os.ReadFile(filepath.Join(c.Dir, "terraform.tfstate"))
	check(t, err)
	wantText(t, string(state), apps[0].ID)
	release(c)
}
