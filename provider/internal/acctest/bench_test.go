package acctest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var (
	benchApplications = flag.Int("bench.applications", 1000, "how many applications the benchmark applies")
	benchQueues       = flag.Int("bench.queues", 200, "how many queues the benchmark applies")
)

// BenchmarkApplications submits jobs that the server's own node runs meanwhile.
func BenchmarkApplications(b *testing.B) {
	server := compareWithTerraformData(b, "yarn_application", *benchApplications, `
  name     = "job-${count.index}"
  command  = "true"
  lifetime = "1h"`)
	if apps, err := server.Client.Apps(b.Context(), api.AppFilter{}); err != nil || len(apps) != *benchApplications {
		b.Fatalf("the server has %d applications: %v", len(apps), err)
	}
}

// BenchmarkQueues creates siblings, whose writes all compete for one configuration.
func BenchmarkQueues(b *testing.B) {
	server := compareWithTerraformData(b, "yarn_queue", *benchQueues, `
  name         = "team-${count.index}"
  capacity     = "1w"
  max_lifetime = "1h"`)
	if root, err := server.Client.Queues(b.Context()); err != nil || len(root.Children.Queue) != *benchQueues+1 {
		b.Fatalf("the server has %d queues with root.default: %v", len(root.Children.Queue), err)
	}
}

// compareWithTerraformData times the apply that creates count resources and the empty plan
// after it. For scale, it does the same with as many terraform_data that hold the same arguments.
// The provider and the server are programs of their own, as they are for a user.
func compareWithTerraformData(b *testing.B, resourceType string, count int, arguments string) *rmtest.Server {
	b.Setenv("GOGC", "") // undoes acctest.Main
	plugins := buildPluginDir(b)
	server := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b)})
	providerBlock := acctest.ProviderBlock(fmt.Sprintf("endpoints = [%q]\ntoken_file = %q", server.URL, server.TokenFile))

	baseline := timeApplyAndPlan(b, plugins,
		fmt.Sprintf("resource \"terraform_data\" \"all\" {\ncount = %d\ninput = {%s\n}\n}\n", count, arguments))
	ours := timeApplyAndPlan(b, plugins, acctest.RequiredProviders+providerBlock+
		fmt.Sprintf("resource %q \"all\" {\ncount = %d%s\n}\n", resourceType, count, arguments))

	b.ReportMetric(0, "ns/op")
	for i, phase := range benchPhases {
		ratio := ours[i].wall.Seconds() / baseline[i].wall.Seconds()
		b.ReportMetric(ratio, "times/"+phase)
		b.Logf("%-5s of %d: %v against terraform_data's %v: %.2f times", phase, count, ours[i], baseline[i], ratio)
	}
	return server
}

var benchPhases = [...]string{"apply", "plan", "both"}

// commandCost counts the CPU time of Terraform and the provider, and not the server's.
type commandCost struct{ wall, cpu time.Duration }

func (c commandCost) String() string {
	return fmt.Sprintf("%.2fs (CPU %.2fs)", c.wall.Seconds(), c.cpu.Seconds())
}

func timeApplyAndPlan(b *testing.B, plugins, hcl string) [len(benchPhases)]commandCost {
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(hcl), 0o600); err != nil {
		b.Fatal(err)
	}
	run := func(args ...string) commandCost {
		cmd := exec.CommandContext(b.Context(), acctest.TerraformPath(), append(args, "-no-color", "-input=false")...)
		cmd.Dir = dir
		start := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", cmd, err, out)
		}
		return commandCost{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	}
	run("init", "-plugin-dir", plugins)
	apply := run("apply", "-auto-approve")
	plan := run("plan", "-detailed-exitcode")
	return [...]commandCost{apply, plan, {apply.wall + plan.wall, apply.cpu + plan.cpu}}
}

// buildPluginDir builds the provider into a directory that init can install it from.
func buildPluginDir(b *testing.B) string {
	dir := b.TempDir()
	binary := filepath.Join(dir, os.Getenv("TF_ACC_PROVIDER_HOST"), "yarnform", "yarn", "0.0.1",
		runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-yarn")
	cmd := exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, acctest.RepoPath())
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("building the provider: %v\n%s", err, out)
	}
	return dir
}
