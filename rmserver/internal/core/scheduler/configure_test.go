package scheduler

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// layout writes down all that a scheduler derives from its configuration and its nodes.
func layout(s *Scheduler) string {
	s.refreshPartitions()
	var text strings.Builder
	path := func(sh *share) string {
		if sh == nil {
			return "nothing"
		}
		return sh.queue.conf.Path
	}
	fmt.Fprintln(&text, len(s.byPath), "queues")
	for i, q := range s.queues {
		fmt.Fprintln(&text, q.conf.Path, q.index, q.end, q.parallel.max,
			q == s.byPath[q.conf.Path], q.conf == s.conf.Queue(q.conf.Path))
		for _, p := range s.partitions {
			sh := p.shares[i]
			fmt.Fprint(&text, " ", path(sh), " under ", path(sh.parent), " ", sh.parent == nil || sh.parent.queue == q.parent,
				len(p.shares), sh.conf, sh.accessible, sh.guarantee, sh.cap)
			for _, child := range sh.children {
				fmt.Fprint(&text, " ", path(child))
			}
			fmt.Fprintln(&text)
		}
	}
	return text.String()
}

func TestReconfiguredTreeEqualsANewOne(t *testing.T) {
	newScheduler := func(conf *queueconf.Config) *Scheduler {
		s := New(conf)
		for _, label := range []string{"", "gpu"} {
			s.SetNode("n"+label, NodeSpec{Label: label, Size: resource.Vector{resource.Memory: 8192, resource.VCores: 8}})
		}
		return s
	}
	rapid.Check(t, func(t *rapid.T) {
		conf, err := queueconf.Parse(map[string]string{api.ConfPrefix + "root.queues": "a,b", api.ConfPrefix + "root.state": "STOPPED"})
		if err != nil {
			t.Fatal(err)
		}
		s := newScheduler(conf)
		for range 20 {
			path := pick(t, s.queues...).conf.Path
			keys := pick(t, api.Entries{"capacity": "1w"}, api.Entries{"maximum-capacity": "50"},
				api.Entries{"max-parallel-apps": "2"}, api.Entries{"accessible-node-labels": " "},
				api.Entries{"queues": "b,a"}, api.Entries{"queues": "c,a,b"}, api.Entries{"queues": ""})
			u := pick(t,
				api.ConfUpdate{Add: []api.QueueUpdate{{Path: path + pick(t, ".a", ".b", ".c"), Params: keys}}},
				api.ConfUpdate{Update: []api.QueueUpdate{{Path: path, Params: keys}}},
				api.ConfUpdate{Remove: []string{path}},
				api.ConfUpdate{Remove: []string{path}, Add: []api.QueueUpdate{{Path: path, Params: keys}}})
			next, err := s.conf.Apply(u)
			if err != nil {
				continue
			}
			s.Configure(next)
			if got, want := layout(s), layout(newScheduler(next)); got != want {
				t.Fatalf("after %+v there is\n%s\nand a new scheduler has\n%s", u, got, want)
			}
		}
	})
}
