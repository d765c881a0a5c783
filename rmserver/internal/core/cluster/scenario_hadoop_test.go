package cluster_test

import (
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// hadoopCommands are the calls of an AM that speaks Hadoop's protocol. Submit its application as unresponsive.
func (s *story) hadoopCommands() map[string]func() error {
	return map[string]func() error{
		"register": s.registerHadoop, "heartbeat": s.hadoopHeartbeat,
		"start": func() error {
			return errOf(apply(s.harness, cluster.StartWorker(s.workers("container")[0], record.Launch{Command: "work"})))
		},
		"stop": func() error { return errOf(apply(s.harness, cluster.StopWorker(s.workers("container")[0]))) },
		"finish": func() error {
			outcome := api.Unregister{FinalStatus: api.FinalStatus(s.text("status", ""))}
			return errOf(apply(s.harness, cluster.FinishHadoopMaster(s.attempt(), outcome, "")))
		},
	}
}

func (s *story) workers(key string) (ids []api.ContainerID) {
	for _, text := range s.containersOf(key) {
		id, _ := api.ParseContainerID(text)
		ids = append(ids, id)
	}
	return ids
}

func (s *story) registerHadoop() error {
	reply, err := apply(s.harness, cluster.RegisterHadoopMaster(s.attempt(), record.MasterAddress{}))
	if err == nil {
		s.say("in %s, at most %v", reply.Queue, reply.LargestContainer)
	}
	return err
}

// hadoopHeartbeat takes a line for each row: the place or *, the count, and perhaps the word strict.
func (s *story) hadoopHeartbeat() error {
	beat := cluster.HadoopHeartbeat{
		ResponseID: int32(s.number("id", 0)), Releases: s.workers("release"),
		Blacklist: s.list("blacklist"), Unblacklist: s.list("unblacklist"),
	}
	var label *string
	if s.args.HasArg("label") {
		label = new(s.text("label", ""))
	}
	for line := range strings.Lines(s.args.Input) {
		words := strings.Fields(line)
		count, _ := strconv.Atoi(words[1])
		beat.Rows = append(beat.Rows, cluster.AskRow{
			Priority: int32(s.number("priority", 0)), RequestID: int64(s.number("request", -1)), Size: s.size(1), Label: label,
			Place: strings.TrimPrefix(words[0], "*"), Count: count, Strict: len(words) > 2,
		})
	}
	reply, err := apply(s.harness, cluster.HadoopAllocate(s.attempt(), beat, 0))
	if err != nil {
		return err
	}
	s.say("reply %d: headroom %d MB, %d hosts", reply.ResponseID, reply.Headroom.MemoryMB, reply.Hosts)
	for _, g := range reply.Granted {
		s.say("  granted %v at %s: %d MB, priority %d, request %d", g.ID, g.NodeAddress, g.Size.MemoryMB, g.Priority, g.RequestID)
	}
	for _, e := range reply.Events {
		s.say("  %s", strings.TrimSpace(string(e.Kind)+" "+e.ContainerID+", status "+strconv.Itoa(e.ExitStatus)+" "+e.Diagnostics))
	}
	return nil
}
