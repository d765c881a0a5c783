package manager

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// RegisterNode adds a node to the cluster, or starts its next session. The registration must be valid.
func (m *Manager) RegisterNode(name string, reg api.NodeRegistration) (api.NodeReply, error) {
	from := caller{node: name}
	advice := m.pacer.maxAdvice(heartbeat.Node, m.backlog.enter(heartbeat.Node))
	defer m.backlog.leave(heartbeat.Node)
	session, err := run(m, cluster.RegisterNode(name, reg, advice))
	if err != nil {
		return api.NodeReply{}, err
	}
	m.pacer.recordAdvice(from, heartbeatID{session: session}, advice, 1)
	return api.NodeReply{Epoch: m.epoch, Session: session, NextHeartbeatMs: advice}, nil
}

// NodeHeartbeat applies a node's heartbeat, unless it comes too early. The heartbeat must be valid.
func (m *Manager) NodeHeartbeat(name string, h api.NodeHeartbeat) (api.NodeReply, error) {
	from := caller{node: name}
	b := heartbeatID{h.Session, h.Sequence}
	advice, err := m.pacer.check(from, b, len(h.Containers) > 0 || h.HealthChanged)
	if err == nil && advice == 0 {
		advice = m.pacer.maxAdvice(heartbeat.Node, m.backlog.enter(heartbeat.Node))
		defer m.backlog.leave(heartbeat.Node)
		_, err = run(m, cluster.NodeHeartbeat(name, h, advice))
		if err == nil {
			m.pacer.recordAdvice(from, b, advice, 1)
		}
	}
	return api.NodeReply{Epoch: m.epoch, Session: h.Session, NextHeartbeatMs: advice}, err
}

// RegisterMaster registers an attempt's AM, which makes the application RUNNING.
func (m *Manager) RegisterMaster(id api.AttemptID) (api.MasterReply, error) {
	return m.callAsMaster(id, heartbeatID{}, func(maxAdvice int64) cluster.Command[cluster.MasterReply] {
		return cluster.RegisterMaster(id, maxAdvice)
	})
}

// Allocate applies an AM's heartbeat, unless it comes too early. The heartbeat must be valid.
// See [cluster.Allocate] for launches.
func (m *Manager) Allocate(id api.AttemptID, a api.Allocate, launches []record.Launch) (api.MasterReply, error) {
	b := heartbeatID{sequence: a.Sequence}
	hasUpdates := len(a.Asks)+len(a.Launches)+len(a.Releases) > 0
	repeat, err := m.pacer.check(masterCaller(id), b, hasUpdates)
	if err != nil {
		return api.MasterReply{}, err
	}
	if repeat > 0 {
		events, _ := m.amEvents.events(id)
		return masterReply(repeat, events), nil
	}
	return m.callAsMaster(id, b, func(maxAdvice int64) cluster.Command[cluster.MasterReply] {
		return cluster.Allocate(id, a, launches, maxAdvice)
	})
}

// masterCommand makes the command for an AM's call, given the longest interval that the AM can be advised.
type masterCommand func(maxAdvice int64) cluster.Command[cluster.MasterReply]

// callAsMaster runs an AM's registration or heartbeat, and advises the AM when to send the next.
func (m *Manager) callAsMaster(id api.AttemptID, b heartbeatID, command masterCommand) (api.MasterReply, error) {
	from := masterCaller(id)
	backlog := m.backlog.enter(heartbeat.Master)
	defer m.backlog.leave(heartbeat.Master)
	maxAdvice := m.pacer.maxAdvice(heartbeat.Master, backlog)
	reply, err := run(m, command(maxAdvice))
	if err != nil {
		return api.MasterReply{}, err
	}
	advice, rescale := m.pacer.masterAdvice(id, backlog, reply.Urgency)
	advice = min(advice, maxAdvice) // the policy may have changed meanwhile
	m.pacer.recordAdvice(from, b, advice, rescale)
	m.forgetIfOver(id)
	return masterReply(advice, reply.Events), nil
}

// forgetIfOver must follow whatever the pacer notes of an AM's call. If the attempt
// ended in the same commit, the committer had the pacer forget it before that.
func (m *Manager) forgetIfOver(id api.AttemptID) {
	if _, live := m.amEvents.events(id); !live {
		m.pacer.forget(masterCaller(id))
	}
}
