package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/config"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

type cluster struct {
	*rmtest.Server
	t       *testing.T
	program string
}

func start(t *testing.T, o rmtest.Options) *cluster {
	c := &cluster{t: t, program: filepath.Join(t.TempDir(), "the master's program")}
	if out, err := exec.Command("go", "build", "-o", c.program, ".").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	c.Server = rmtest.Start(t, o)
	return c
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) containers(id string) []api.Container {
	c.t.Helper()
	attempts, err := c.Client.Attempts(c.t.Context(), id)
	c.must(err)
	containers, err := c.Client.Containers(c.t.Context(), id, attempts[0].ID)
	c.must(err)
	return containers
}

// times returns, sorted, the timestamps of the application's lines that start with prefix.
func (c *cluster) times(id, prefix string) (times []int64) {
	c.t.Helper()
	for _, ctr := range c.containers(id) {
		if ctr.LaunchTime == 0 {
			continue
		}
		log, err := c.Client.Log(c.t.Context(), ctr.ID, api.Stdout, 0, 0)
		c.must(err)
		for line := range strings.Lines(string(log.Data)) {
			if timestamp, text, _ := strings.Cut(line, " "); strings.HasPrefix(text, prefix) {
				times = append(times, c.number(timestamp))
			}
		}
	}
	slices.Sort(times)
	return times
}

func (c *cluster) number(text any) int64 {
	c.t.Helper()
	n, err := strconv.ParseInt(fmt.Sprint(text), 10, 64)
	c.must(err)
	return n
}

// apply runs main.tf with the real Terraform, and returns its outputs.
func (c *cluster) apply() map[string]any {
	cli := os.Getenv("TF_ACC_TERRAFORM_PATH")
	for _, name := range []string{"terraform", "tofu"} {
		found, _ := exec.LookPath(name)
		cli = cmp.Or(cli, found)
	}
	if strings.HasPrefix(filepath.Base(cli), "tofu") {
		c.t.Setenv("TF_ACC_PROVIDER_HOST", "registry.opentofu.org")
	}
	for name, value := range map[string]string{
		"TF_ACC_TERRAFORM_PATH": cli, "TF_ACC_PROVIDER_NAMESPACE": "yarnform", "TF_CLI_CONFIG_FILE": os.DevNull,
		"CHECKPOINT_DISABLE": "1", "YARN_ENDPOINTS": c.URL, "YARN_TOKEN": c.Token, "YARN_TOKEN_FILE": "",
	} {
		c.t.Setenv(name, value)
	}
	outputs := map[string]any{}
	resource.UnitTest(c.t, resource.TestCase{Steps: []resource.TestStep{{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"yarn": providerserver.NewProtocol6WithError(provider.New("test")()),
		},
		ConfigFile:      config.StaticFile("main.tf"),
		ConfigVariables: config.Variables{"master_binary": config.StringVariable(c.program)},
		Check: func(s *terraform.State) error {
			for name, output := range s.RootModule().Outputs {
				outputs[name] = output.Value
			}
			return nil
		},
	}}})
	return outputs
}

// drainUntilSubmission keeps the nodes drained until an application has waited for a while.
// The channel gives the time just before they return to service.
func (c *cluster) drainUntilSubmission(nodes []string) <-chan int64 {
	for _, name := range nodes {
		_, err := c.Client.SetNodeState(c.t.Context(), name, api.NodeDraining)
		c.must(err)
	}
	opened := make(chan int64, 1)
	go func() {
		ctx := c.t.Context()
		const pause = 300 * time.Millisecond
		_ = retry.Every(pause).Until(ctx, func() (bool, error) {
			apps, _ := c.Client.Apps(ctx, api.AppFilter{})
			return len(apps) > 0, nil
		})
		_ = retry.Sleep(ctx, pause) // the wait that is measured
		opened <- time.Now().UnixMilli()
		for _, name := range nodes {
			_, _ = c.Client.SetNodeState(ctx, name, api.NodeRunning)
		}
	}()
	return opened
}

func TestWaitTimesMatchTheTimestampsOfTheProcesses(t *testing.T) {
	c := start(t, rmtest.Options{NoNode: true, Binary: rmtest.Build(t)})
	const slots = 3 // for workers, beside the AM's
	nodes := []string{"n1", "n2", "n3"}
	for i, vcores := range []int64{2, 1, 1} {
		c.AddNode(rmtest.Node{Name: nodes[i], Size: api.Size{MemoryMB: 1024, VCores: vcores}})
	}
	opened := c.drainUntilSubmission(nodes)
	outputs := c.apply()

	id := fmt.Sprint(outputs["application_id"])
	app, err := c.Client.App(t.Context(), id)
	c.must(err)
	master, asked, workers := c.times(id, "master started"), c.times(id, "asked"), c.times(id, "worker started")
	used := map[string]bool{}
	for _, ctr := range c.containers(id) {
		used[ctr.NodeID] = true
	}
	if len(master) != 1 || len(workers) != *small+*large || len(used) != len(nodes) {
		t.Fatalf("%d masters and %d workers ran on %v", len(master), len(workers), used)
	}

	between := func(output string, least, most int64) {
		got := c.number(outputs[output])
		t.Logf("%s is %d; the timestamps imply %d to %d", output, got, least, most)
		if got < least || got > most {
			t.Errorf("%s is out of that range", output)
		}
	}
	between("am_wait_ms", <-opened-app.StartedTime, master[0]-app.StartedTime)

	// A wait begins between the ask and the first worker's start. It ends before
	// its own worker starts, and after an earlier one has freed its resources.
	var least, most int64
	for i, started := range workers {
		most += started - asked[0]
		if i >= slots {
			least += workers[i-slots] + duration.Milliseconds() - workers[0]
		}
	}
	between("container_wait_ms", least, most)
}

func TestPreemptedTaskIsWarnedOfAndRunAgain(t *testing.T) {
	c := start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 16}})
	const preemption = "yarn.resourcemanager.monitor.capacity.preemption."
	c.must(c.Client.UpdateConf(t.Context(), api.ConfUpdate{
		Add: []api.QueueUpdate{{Path: "root.urgent", Params: api.Entries{"capacity": "1w"}}},
		Global: api.Entries{
			"yarn.resourcemanager.scheduler.monitor.enable": "true",
			preemption + "monitoring_interval":              "100",
			preemption + "max_wait_before_kill":             "500",
			preemption + "total_preemption_per_round":       "1",
			preemption + "natural_termination_factor":       "1",
		},
	}, 0))
	submit := func(s api.Submission, command string) string {
		issued, err := c.Client.NewApplication(t.Context())
		c.must(err)
		s.ID, s.Launch = issued.ID, api.Launch{Commands: api.Commands{Command: command}, Environment: api.Entries{"PROGRAM": c.program}}
		c.must(c.Client.Submit(t.Context(), s))
		return s.ID
	}
	id := submit(api.Submission{Queue: "default", Master: true, Size: api.Size{MemoryMB: 128, VCores: 1}},
		`exec "$PROGRAM" -large 1 -small 0 -duration 1h`)
	await := func(prefix string, count int) {
		rmtest.Eventually(t, fmt.Sprintf("there are %d lines of %q", count, prefix), func() bool {
			return len(c.times(id, prefix)) >= count
		})
	}

	await("worker started task=large-1", 1)
	submit(api.Submission{Queue: "urgent", Size: api.Size{MemoryMB: 512, VCores: 1}}, "true")
	await("warned task=large-1", 1)
	await("worker started task=large-1", 2)
}
