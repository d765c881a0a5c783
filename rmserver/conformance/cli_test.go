//go:build all

package conformance

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Both commands are run against one Hadoop. A change is made to one of two
// applications that are alike, so that each command finds the same.
func TestApplicationCommandPrintsWhatHadoopsDoes(t *testing.T) {
	h, binary := sharedHadoop(t, hadoop.DefaultVersion), rmtest.Build(t)
	c := clientOf(t, h.URL, "ana")
	submit := func(tag string) string {
		s := api.Submission{ID: result(c.NewApplication(t.Context()))(t).ID, Name: "monthly report", Queue: "default", Type: "CLI", Master: true}
		s.Size, s.Launch.Commands.Command, s.Tags.Tag = api.Size{MemoryMB: 128, VCores: 1}, "sleep 600", []string{tag}
		check(t, c.Submit(t.Context(), s))
		eventually(t, "the master is launched", func() bool {
			return strings.Contains(result(c.App(t.Context(), s.ID))(t).Diagnostics, "AM container is launched")
		})
		return s.ID
	}
	first, second := submit("one"), submit("two")

	moving := regexp.MustCompile(`\d+( MB-seconds| vcore-seconds|seconds)|\d{4}-\d\d-\d\dT[\d:.]+(Z|\+0000)`)
	output := func(cmd *exec.Cmd, id string) (string, bool) {
		out, err := cmd.Output()
		return moving.ReplaceAllString(strings.ReplaceAll(string(out), id, "ID"), "N"), err == nil
	}
	for _, step := range []struct {
		line    string
		changes bool
	}{
		{"-list -appTypes cli -appTags one", false},
		{"-appId ID -updateLifetime 3600", true},
		{"-appId ID -updatePriority 3", true},
		{"-appId ID -changeQueue other", true},
		{"-status ID", false},
		{"-kill ID", true},
		{"-kill ID", false},
		{"-status ID", false},
		{"-list -appStates KILLED -appTags one", false},
		{"-status application_1_0001", false},
	} {
		mine := first
		if step.changes {
			mine = second
		}
		args := func(id string) []string {
			return strings.Fields("application " + strings.ReplaceAll(step.line, "ID", id))
		}
		want, succeeded := output(h.Command(t.Context(), h.Yarn, args(first)...), first)
		got, ok := output(exec.CommandContext(t.Context(), binary, append(args(mine), "--server", h.URL, "--user", "ana")...), mine)
		if want == "" || got != want || ok != succeeded {
			t.Errorf("%s: rmserver (success: %v) printed\n%q\nand yarn (success: %v)\n%q", step.line, ok, got, succeeded, want)
		}
	}
}
