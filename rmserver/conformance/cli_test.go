//go:build all

package conformance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Both commands are run against one Hadoop. A change is made to one of two
// applications that are alike, so that each command finds the same.
func TestApplicationCommandPrintsWhatHadoopsDoes(t *testing.T) {
	h := sharedHadoop(t, hadoop.DefaultVersion)
	c := clientOf(t, h.URL, "ana")
	submit := func(tag string) string {
		s := api.Submission{
			ID: result(c.NewApplication(t.Context()))(t).ID, Name: "monthly report", Queue: "default", Type: "CLI",
			Master: true, Size: api.Size{MemoryMB: 128, VCores: 1},
		}
		s.Launch.Commands.Command = "sleep 600"
		s.Tags.Tag = []string{tag}
		check(t, c.Submit(t.Context(), s))
		rig.Eventually(t, "the AM is launched", func() bool {
			return strings.Contains(result(c.App(t.Context(), s.ID))(t).Diagnostics, "AM container is launched")
		})
		return s.ID
	}
	first, second := submit("one"), submit("two")

	varying := regexp.MustCompile(`\d+( MB-seconds| vcore-seconds|seconds)|\d{4}-\d\d-\d\dT[\d:.]+(Z|\+0000)`)
	masked := func(output, id string) string {
		return varying.ReplaceAllString(strings.ReplaceAll(output, id, "ID"), "N")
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
		ourApp := first
		if step.changes {
			ourApp = second
		}
		args := func(id string) []string {
			return strings.Fields("application " + strings.ReplaceAll(step.line, "ID", id))
		}
		theirs, err := h.Command(t.Context(), h.Yarn, args(first)...).Output()
		ours := rmtest.Run(t, append(args(ourApp), "--server", h.URL, "--user", "ana")...)
		want, succeeded := masked(string(theirs), first), err == nil
		got, ok := masked(ours.Stdout, ourApp), ours.Code == 0
		if want == "" || got != want || ok != succeeded {
			t.Errorf("%s: rmserver (success: %v) printed\n%q\nand yarn (success: %v)\n%q", step.line, ok, got, succeeded, want)
		}
	}
}
