package cluster_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/timeout"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// TestScenarios runs the stories in testdata. After a change, regenerate them with
// -rewrite and read the diff.
//
// A command that changes something prints what followed from it. Nodes start and
// stop processes at once, and AMs register at once, unless they are unresponsive.
// Sizes are MB or MB/vcores. An application goes by its name, and a container by
// that and its number, as in report/2 or, in a second attempt, report/2.1.
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		s := &story{harness: newHarness(t), unresponsive: map[string]bool{}, named: map[string]api.AppID{}}
		s.flushed = s.narrate
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			s.t, s.args, s.lines = t, d, nil
			command, ok := s.commands()[d.Cmd]
			if !ok {
				d.Fatalf(t, "unknown command %s", d.Cmd)
			}
			if err := command(); err != nil {
				s.say("%s %v", api.CodeOf(err), err)
			}
			s.runAgents()
			if s.args.HasArg("quietly") {
				return ""
			}
			return s.withNames(strings.Join(s.lines, "\n"))
		})
	})
}

type story struct {
	*harness
	args         *datadriven.TestData
	lines        []string
	named        map[string]api.AppID
	unresponsive map[string]bool // nodes, and applications whose AMs do not respond
}

func (s *story) commands() map[string]func() error {
	commands := map[string]func() error{
		"configure": s.configure, "node": s.node, "submit": s.submit, "exit": s.exit, "allocate": s.allocate,
		"why": s.why, "activities": s.activities, "queues": s.queues, "users": s.users, "wait": s.wait,
		"schedule": s.schedule, "status": s.status, "times": s.times,
		"unschedule": func() error { return errOf(apply(s.harness, cluster.DeleteSchedule(s.text("app", "")))) },
		"advance": func() error {
			s.advance(s.ms(s.args.CmdArgs[0].Key), s.runAgents)
			return nil
		},
		"restart": func() error {
			s.now += s.ms(s.text("down", "0s"))
			s.restart()
			return nil
		},
		"stop-responding": func() error {
			if name := s.text("node", ""); name != "" {
				s.unresponsive[name] = true
				return s.report(name, 1000)
			}
			s.sequence++
			return errOf(apply(s.harness, cluster.Allocate(s.attempt(), api.Allocate{Sequence: s.sequence}, nil, 1000)))
		},
		"away": func() error {
			name := s.text("node", "")
			collected := slices.DeleteFunc(slices.Clone(s.work[name]), func(o cluster.Order) bool { return o.Launch != nil })
			return errOf(apply(s.harness, cluster.NodeAway(name, s.nodes[name].Session, collected)))
		},
		"health": s.health,
		"drain": func() error {
			return errOf(apply(s.harness, cluster.SetNodeDraining(s.text("node", ""), !s.args.HasArg("undo"))))
		},
		"kill":     func() error { return errOf(apply(s.harness, cluster.Kill(s.app(), "alice", ""))) },
		"move":     func() error { return errOf(apply(s.harness, cluster.Move(s.app(), s.text("queue", "")))) },
		"priority": func() error { return errOf(apply(s.harness, cluster.SetPriority(s.app(), int32(s.number("to", 0))))) },
		"timeout": func() error {
			typ := api.TimeoutType(s.text("type", "LIFETIME"))
			return errOf(apply(s.harness, cluster.SetTimeout(s.app(), typ, *s.limit("to"))))
		},
		"unregister": func() error {
			req := api.Unregister{FinalStatus: api.FinalStatus(s.text("status", ""))}
			return errOf(apply(s.harness, cluster.UnregisterMaster(s.attempt(), req)))
		},
	}
	maps.Copy(commands, s.hadoopCommands())
	return commands
}

func errOf[T any](_ T, err error) error { return err }

func (s *story) say(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *story) text(key, otherwise string) string {
	if arg, ok := s.args.Arg(key); ok {
		return strings.Join(arg.Vals, ",")
	}
	return otherwise
}

func (s *story) list(key string) []string {
	return strings.FieldsFunc(s.text(key, ""), func(r rune) bool { return r == ',' })
}

func (s *story) number(key string, otherwise int) int {
	n, err := strconv.Atoi(s.text(key, strconv.Itoa(otherwise)))
	if err != nil {
		s.t.Fatalf("%s: %v", s.args.Pos, err)
	}
	return n
}

func (s *story) ms(text string) int64 {
	d, err := api.ParseDuration(text)
	if err != nil {
		s.t.Fatalf("%s: %v", s.args.Pos, err)
	}
	return d.Milliseconds()
}

func (s *story) size(vcores int64) api.Size {
	size := api.Size{VCores: vcores}
	_, _ = fmt.Sscanf(s.text("size", "1024"), "%d/%d", &size.MemoryMB, &size.VCores)
	return size
}

// limit reads a duration, or a timestamp as "at" and the time since the story began.
func (s *story) limit(key string) *record.Limit {
	text := s.text(key, "")
	switch at, isTimestamp := strings.CutPrefix(text, "at"); {
	case text == "":
		return nil
	case text == "unlimited":
		return &record.Limit{}
	case isTimestamp:
		return &record.Limit{At: epoch + s.ms(at)}
	}
	return &record.Limit{TotalMs: s.ms(text)}
}

func (s *story) app() api.AppID { return s.named[s.text("app", "")] }

func (s *story) attempt() api.AttemptID {
	return api.AttemptID{App: s.app(), Seq: s.number("attempt", len(s.apps[s.app()].Attempts))}
}

func (s *story) containersOf(key string) (ids []string) {
	for _, n := range s.list(key) {
		seq, _ := strconv.Atoi(n)
		ids = append(ids, api.ContainerID{Attempt: s.attempt(), Seq: seq}.String())
	}
	return ids
}

// configure takes a line for each key, without the common prefix.
func (s *story) configure() error {
	conf, version := s.c.Conf()
	props := maps.Clone(conf.Properties)
	for line := range strings.Lines(s.args.Input) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
		if !strings.HasPrefix(key, "yarn.") {
			key = api.ConfPrefix + key
		}
		props[key] = value
	}
	next, err := queueconf.Parse(props)
	if err != nil {
		return err
	}
	return errOf(apply(s.harness, cluster.Configure(next, version)))
}

func (s *story) node() error {
	name := s.text("name", "n1")
	s.unresponsive[name] = false
	return errOf(apply(s.harness, cluster.RegisterNode(name, api.NodeRegistration{
		Isolation: api.Isolation(s.text("isolation", "ON")), IsolationProblem: s.text("problem", ""),
		IsolationPending: s.args.HasArg("pending"),
		Address:          s.text("address", ""), AddressProblem: s.text("problem", ""),
		JavaHome: s.text("java", ""), JavaProblem: s.text("java-problem", ""),
		Identity: s.text("identity", name), Size: s.size(100), Rack: s.text("rack", ""), Label: s.text("label", ""),
	}, forever)))
}

// health sends a heartbeat with the input as its report. The node then sends none by itself.
func (s *story) health() error {
	name := s.text("node", "")
	s.unresponsive[name] = s.args.Input != ""
	s.sequence++
	beat := api.NodeHeartbeat{Session: s.nodes[name].Session, Sequence: s.sequence, HealthReport: s.args.Input}
	return errOf(apply(s.harness, cluster.NodeHeartbeat(name, beat, forever)))
}

// submit with copies=N names them app1 to appN.
func (s *story) submit() error {
	for i := range s.number("copies", 1) {
		name := s.text("app", "")
		if s.args.HasArg("copies") {
			name += strconv.Itoa(i + 1)
		}
		s.named[name] = s.newID()
		spec := s.spec()
		spec.ID, spec.Name, s.unresponsive[name] = s.named[name], name, s.args.HasArg("unresponsive")
		if _, err := apply(s.harness, cluster.Submit(spec, s.list("groups"))); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) spec() *record.Spec {
	spec := &record.Spec{
		User: s.text("user", "alice"), Queue: s.text("queue", ""), Size: record.SizeFromWire(s.size(1)),
		Instances: s.number("instances", 1), Master: s.args.HasArg("master"), MaxAttempts: s.number("attempts", 1),
		Admin: s.args.HasArg("admin"), Label: s.text("label", ""), Locality: record.Locality{Nodes: s.list("nodes"), Racks: s.list("racks")},
		Launch: record.Launch{Hadoop: s.args.HasArg("hadoop")}, NeedsJava: s.args.HasArg("java"),
	}
	for _, typ := range timeout.Types { // as lifetime=, queue-time= and so on
		if limit := s.limit(strings.ReplaceAll(strings.ToLower(string(typ.Name)), "_", "-")); limit != nil {
			spec.SetTimeout(typ.Name, *limit)
		}
	}
	if s.args.HasArg("submits") {
		spec.SubmitsAs = &record.Rights{}
	}
	if parent := s.list("parent"); len(parent) > 0 { // its name, and the numbers of its attempt and container
		attempt, _ := strconv.Atoi(parent[1])
		container, _ := strconv.Atoi(parent[2])
		spec.Parent = api.ContainerID{Attempt: api.AttemptID{App: s.named[parent[0]], Seq: attempt}, Seq: container}.String()
	}
	if s.args.HasArg("priority") {
		spec.Priority = new(int32(s.number("priority", 0)))
	}
	return spec
}

// schedule makes one whose name stands for its latest run.
func (s *story) schedule() error {
	settings := record.ScheduleSettings{
		IntervalMs: s.ms(s.text("every", "")), Overlap: s.text("overlap", "skip"), MaxLatenessMs: s.ms(s.text("late", "1m")),
		Paused: s.args.HasArg("paused"), Spec: s.spec(),
	}
	cal, err := calendar.New("", "", settings.IntervalMs)
	if err != nil {
		return err
	}
	return errOf(apply(s.harness, cluster.PutSchedule(s.text("app", ""), settings, cal)))
}

// exit ends the processes of the given containers, or the first, by themselves.
func (s *story) exit() error {
	ids := s.containersOf("containers")
	if ids == nil {
		ids = []string{api.ContainerID{Attempt: s.attempt(), Seq: 1}.String()}
	}
	for _, text := range ids {
		id, _ := api.ParseContainerID(text)
		report := api.ContainerReport{
			ID: text, Ended: true, EndedAgoMs: s.ms(s.text("ago", "0s")), ExitCode: new(s.number("code", 0)),
		}
		if s.args.HasArg("over-memory") {
			report.StoppedBy, report.Diagnostics = api.StopMemory, "It used too much."
		}
		if s.args.HasArg("over-disk") {
			report.StoppedBy, report.Diagnostics = api.StopDisk, "It wrote too much."
		}
		if s.args.HasArg("at-deadline") {
			report.StoppedBy = api.StopDeadline
		}
		if s.args.HasArg("no-code") {
			report.ExitCode, report.Diagnostics = nil, s.args.Input
		}
		if s.args.HasArg("interrupted") {
			report.ExitCode, report.StoppedBy, report.Diagnostics = nil, api.StopInterrupted, "The node stopped."
		}
		if s.args.HasArg("started-ago") {
			report.StartedAgoMs = new(s.ms(s.text("started-ago", "")))
		}
		if s.args.HasArg("node-fault") {
			report.ExitCode, report.StoppedBy, report.Diagnostics = nil, api.StopNodeFault, "Its disk is full."
		}
		if err := s.report(s.containers[id].Node, forever, report); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) allocate() error {
	s.sequence++
	beat := api.Allocate{Sequence: s.sequence, Releases: s.containersOf("release"), Seen: int64(s.number("seen", 0))}
	if s.args.HasArg("total") {
		beat.Asks = []api.Ask{{
			ID: int64(s.number("ask", 1)), Total: s.number("total", 0), Size: s.size(1),
			Priority: int32(s.number("priority", 0)), NodeLabel: s.text("label", ""),
		}}
	}
	for _, id := range s.containersOf("launch") {
		launch := api.Launch{Commands: api.Commands{Command: "work"}}
		beat.Launches = append(beat.Launches, api.ContainerLaunch{ContainerID: id, Launch: launch})
	}
	reply, err := apply(s.harness, cluster.Allocate(s.attempt(), beat, cluster.LaunchRecords(beat), forever))
	for _, e := range reply.Events {
		if s.args.HasArg("events") {
			s.say("event %d: %s %s, status %d", e.Number, e.Kind, e.ContainerID, e.ExitStatus)
		}
	}
	return err
}

// runAgents lets the nodes and AMs that are not unresponsive catch up.
func (s *story) runAgents() {
	for busy := true; busy; {
		busy = false
		for _, node := range slices.Sorted(maps.Keys(s.work)) {
			if reports := s.dueReports(node); !s.unresponsive[node] && (len(reports) > 0 || s.c.Next() < s.now+forever/2) {
				busy = s.report(node, forever, reports...) == nil && len(reports) > 0 || busy
			}
		}
	}
	for _, id := range s.appIDs() {
		a := s.apps[id]
		last := a.Attempts[len(a.Attempts)-1]
		if s.specs[id].Master && last.Containers > 0 && last.Outcome == nil && !last.Registered && !s.unresponsive[a.Name] {
			must(s.harness, cluster.RegisterMaster(api.AttemptID{App: id, Seq: len(a.Attempts)}, forever))
		}
	}
}

func (s *story) clock(at int64) string { return api.FormatDuration(msDuration(at - epoch)) }

// narrate tells what an output changes in the store.
func (s *story) narrate(out cluster.Output) {
	tell := func(format string, args ...any) { s.say("[%s] %s", s.clock(s.now), fmt.Sprintf(format, args...)) }
	for _, spec := range out.Records.Specs {
		if spec.Schedule != "" {
			s.named[spec.Name] = spec.ID
			tell("%s is submitted for %s with the tags %s", spec.Name, spec.Launch.Environment[api.EnvScheduledTime], spec.Tags)
		}
	}
	for _, n := range out.Records.Nodes {
		if n.Lost != 0 {
			tell("%s is lost", n.Name)
		}
	}
	for _, ctr := range out.Records.Containers {
		before, known := s.containers[ctr.ID]
		switch {
		case !known && ctr.Instance > 0 && s.instancesOf(out, ctr.ID) > 1:
			tell("%v on %s, instance %d", ctr.ID, ctr.Node, ctr.Instance)
		case !known:
			tell("%v on %s", ctr.ID, ctr.Node)
		case ctr.Finished != 0 && before.Finished == 0:
			tell("%v ended with %d", ctr.ID, ctr.ExitStatus)
		case ctr.PreemptAt != before.PreemptAt && ctr.PreemptAt != 0:
			tell("%v will be preempted at %s", ctr.ID, s.clock(ctr.PreemptAt))
		case ctr.PreemptAt != before.PreemptAt:
			tell("%v is spared", ctr.ID)
		}
	}
	for _, a := range out.Records.Apps {
		before, known := s.apps[a.ID]
		if a.Expiry != before.Expiry && a.Expiry != 0 {
			tell("%s expires at %s%s", a.Name, s.clock(a.Expiry), strings.TrimSuffix(", by "+a.LifetimeFrom, ", by "))
		} else if a.Expiry != before.Expiry {
			tell("%s has no deadline", a.Name)
		}
		if known && len(a.Attempts) > len(before.Attempts) {
			tell("%s begins attempt %d: %s", a.Name, len(a.Attempts), a.Attempts[len(a.Attempts)-2].Outcome.Diagnostics)
		}
		if a.Finished != 0 {
			tell("%s", strings.TrimSpace(fmt.Sprintf("%s %s, %s, exit code %s. %s",
				a.Name, a.Outcome.State, a.Outcome.Reason, asJSON(a.ExitCode), a.Outcome.Diagnostics)))
		} else if !known && a.Attempts[0].Containers == 0 {
			tell("%s waits in %s", a.Name, a.Queue)
		}
	}
}

func (s *story) instancesOf(out cluster.Output, id api.ContainerID) int {
	return cmp.Or(append([]*record.Spec{s.specs[id.Attempt.App]}, out.Records.Specs...)...).Instances
}
