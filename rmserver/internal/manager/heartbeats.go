package manager

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
)

// RegisterNode joins a node. The registration must be valid.
func (m *Manager) RegisterNode(name string, reg api.NodeRegistration) (api.NodeReply, error) {
	who := caller{node: name}
	advice := m.pacer.longest(heartbeat.Node, m.gauge.enter(heartbeat.Node))
	defer m.gauge.leave(heartbeat.Node)
	session, err := run(m, cluster.RegisterNode(name, reg, advice))
	if err != nil {
		return api.NodeReply{}, err
	}
	m.pacer.advised(who, beat{session: session}, advice, 1)
	return api.NodeReply{Epoch: m.epoch, Session: session, NextHeartbeatMs: advice}, nil
}

// NodeHeartbeat takes in a valid heartbeat, unless it comes too early.
func (m *Manager) NodeHeartbeat(name string, h api.NodeHeartbeat) (api.NodeReply, error) {
	who, b := caller{node: name}, beat{h.Session, h.Sequence}
	advice, err := m.pacer.check(who, b, len(h.Containers) > 0)
	if err == nil && advice == 0 {
		advice = m.pacer.longest(heartbeat.Node, m.gauge.enter(heartbeat.Node))
		defer m.gauge.leave(heartbeat.Node)
		if _, err = run(m, cluster.NodeHeartbeat(name, h, advice)); err == nil {
			m.pacer.advised(who, b, advice, 1)
		}
	}
	return api.NodeReply{Epoch: m.epoch, Session: h.Session, NextHeartbeatMs: advice}, err
}

// RegisterMaster makes an application RUNNING.
func (m *Manager) RegisterMaster(id api.AttemptID) (api.MasterReply, error) {
	return m.callAsMaster(id, beat{}, func(longest int64) cluster.Command[cluster.MasterReply] {
		return cluster.RegisterMaster(id, longest)
	})
}

// Allocate takes in a master's valid heartbeat, unless it comes too early.
func (m *Manager) Allocate(id api.AttemptID, a api.Allocate) (api.MasterReply, error) {
	b := beat{sequence: a.Sequence}
	repeat, err := m.pacer.check(masterCaller(id), b, len(a.Asks)+len(a.Launches)+len(a.Releases) > 0)
	if err != nil {
		return api.MasterReply{}, err
	}
	if repeat > 0 {
		events, _ := m.feeds.events(id)
		return masterReply(repeat, events), nil
	}
	return m.callAsMaster(id, b, func(longest int64) cluster.Command[cluster.MasterReply] {
		return cluster.Allocate(id, a, longest)
	})
}

func (m *Manager) callAsMaster(id api.AttemptID, b beat, command func(longest int64) cluster.Command[cluster.MasterReply]) (api.MasterReply, error) {
	who := masterCaller(id)
	found := m.gauge.enter(heartbeat.Master)
	defer m.gauge.leave(heartbeat.Master)
	longest := m.pacer.longest(heartbeat.Master, found)
	reply, err := run(m, command(longest))
	if err != nil {
		return api.MasterReply{}, err
	}
	advice, rescale := m.pacer.rescaled(id, found, reply.Standing)
	advice = min(advice, longest) // the policy may have changed meanwhile
	m.pacer.advised(who, b, advice, rescale)
	if _, live := m.feeds.events(id); !live { // it ended in the same commit, and was forgotten before we noted it
		m.pacer.forget(who)
	}
	return masterReply(advice, reply.Events), nil
}
