package cluster_test

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// The commands of a scenario that only read.

func msDuration(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }

func short(size api.Size) string { return fmt.Sprintf("%d/%d", size.MemoryMB, size.VCores) }

var anyID = regexp.MustCompile(`(application|appattempt|container)_[0-9_]+`)

// withNames replaces ids by the names that the story uses, and drops the keys' prefix.
func (s *story) withNames(text string) string {
	return anyID.ReplaceAllStringFunc(strings.ReplaceAll(text, api.ConfPrefix, ""), func(id string) string {
		if app, err := api.ParseAppID(id); err == nil {
			return s.apps[app].Name
		}
		if attempt, err := api.ParseAttemptID(id); err == nil {
			return fmt.Sprintf("%s#%d", s.apps[attempt.App].Name, attempt.Seq)
		}
		ctr, _ := api.ParseContainerID(id)
		if ctr.Attempt.Seq > 1 {
			return fmt.Sprintf("%s/%d.%d", s.apps[ctr.Attempt.App].Name, ctr.Attempt.Seq, ctr.Seq)
		}
		return fmt.Sprintf("%s/%d", s.apps[ctr.Attempt.App].Name, ctr.Seq)
	})
}

func (s *story) why() error {
	d, waits := s.diagnose(s.app())
	if !waits {
		s.say("does not wait")
		return nil
	}
	s.say("%s, position %d, waiting helps: %v\n%s", d.Reason, d.Position, d.WaitingHelps, d.Message)
	for _, r := range d.Remedies {
		s.say("%s: %s", r.Kind, r.Text)
	}
	for _, b := range d.Blockers {
		until := "no deadline"
		if at, err := api.ParseInstant(b.ExpiryTime); err == nil {
			until = "until " + s.clock(at.UnixMilli())
		}
		held := short(b.Held)
		if b.Reserved != (api.Size{}) {
			held += " of which " + short(b.Reserved) + " is reserved"
		}
		s.say("  %s of %s in %s holds %s, %s", b.ApplicationID, b.User, b.Queue, held, until)
	}
	return nil
}

// activities prints the pass that is traced now or, with recent=N, the last placements.
func (s *story) activities() error {
	pass := s.c.Activities(s.now, scheduler.Filter{Node: s.text("node", ""), Queue: s.text("queue", ""), App: s.app()})
	passes := []api.Activities{pass}
	if n := s.number("recent", 0); n > 0 {
		passes = pass.Recent[max(len(pass.Recent)-n, 0):]
	}
	for _, p := range passes {
		if p.Diagnostic != "" {
			s.say("%s", p.Diagnostic)
		}
		for _, a := range p.Allocations {
			line := fmt.Sprintf("%s with %s available: %s %s", p.NodeID, short(*p.Available), a.State, a.ContainerID)
			s.say("%s", strings.TrimSpace(line))
			s.activity(a.Root, "  ")
		}
	}
	return nil
}

func (s *story) activity(a api.Activity, indent string) {
	line := indent + a.Name
	if a.AppPriority != nil && *a.AppPriority != 0 {
		line += fmt.Sprintf(" (priority %d)", *a.AppPriority)
	}
	if a.Count > 0 {
		line += fmt.Sprintf(" ×%d", a.Count)
	}
	line += " " + string(a.State)
	if a.Reason != "" {
		line += fmt.Sprintf(" %s: %s", a.Reason, a.Diagnostic)
	}
	s.say("%s", line)
	for _, child := range a.Children {
		s.activity(child, indent+"  ")
	}
}

func (s *story) eachQueue(q scheduler.QueueReport, visit func(scheduler.QueueReport)) {
	for _, child := range q.Children {
		visit(child)
		s.eachQueue(child, visit)
	}
}

func (s *story) queues() error {
	s.eachQueue(s.c.Queues(), func(q scheduler.QueueReport) {
		for _, sh := range q.Shares {
			if sh.Label == s.text("label", "") {
				s.say("%s %s: guaranteed %s, maximum %s, allocated %s, reserved %s, pending %s", q.Conf.Path, q.State,
					short(sh.Guaranteed.Size()), short(sh.Maximum.Size()),
					short(sh.Allocated.Size()), short(sh.Reserved.Size()), short(sh.Pending.Size()))
			}
		}
	})
	return nil
}

func (s *story) users() error {
	s.eachQueue(s.c.Queues(), func(q scheduler.QueueReport) {
		for _, u := range q.Shares[0].Users {
			if q.Conf.Path == s.text("queue", "") {
				s.say("%s holds %d MB, limit %d MB, active: %v", u.Name, u.Used[resource.Memory], u.Limit[resource.Memory], u.Active)
			}
		}
	})
	return nil
}

func (s *story) wait() error {
	format := func(ms int64) string { return api.FormatDuration(msDuration(ms)) }
	show := func(name string, w api.Wait) {
		s.say("%s: AM %s, containers %s", name, format(w.AMWaitMs), format(w.ContainerWaitMs))
		for _, part := range w.BySize {
			if len(w.BySize) > 1 && s.args.HasArg("sizes") {
				s.say("  %s: AM %s, containers %s", short(part.Size), format(part.AMWaitMs), format(part.ContainerWaitMs))
			}
		}
	}
	if s.args.HasArg("app") {
		w := cluster.AppWait(s.now, new(s.apps[s.app()]))
		show(s.text("app", ""), w.Wait)
		for _, attempt := range w.Attempts {
			if len(w.Attempts) > 1 {
				show(attempt.ID, attempt.Wait)
			}
		}
		return nil
	}
	for _, w := range s.c.QueueWaits(s.now, s.text("queue", "root")) {
		show(w.Path, w.Wait)
		if s.args.HasArg("now") {
			s.say("  %d in %ds: p50 %d, p95 %d, p99 %d ms; oldest %s; waiters %v",
				w.Count, w.WindowSeconds, w.P50Ms, w.P95Ms, w.P99Ms, asJSON(w.Oldest), w.Waiters)
		}
	}
	return nil
}

func (s *story) status() error {
	for _, v := range s.c.Schedules() {
		s.say("%s", strings.TrimSpace(fmt.Sprintf("%s: %d runs, %d skipped, %d missed, %d refused. %s",
			v.Name, v.Runs, v.Skipped, v.Missed, v.Refused, v.LastProblem)))
	}
	return nil
}
