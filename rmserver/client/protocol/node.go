package protocol

import (
	"net/url"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// RegisterNode joins a node to the cluster, and starts a new session.
func RegisterNode(node string, r api.NodeRegistration) Call[api.NodeReply] {
	return post[api.NodeReply](transport.Route("nodes", node, "register"), r)
}

// NodeHeartbeat reports what has happened on a node. It calls compose for each attempt.
func NodeHeartbeat(node string, compose func() api.NodeHeartbeat) Call[api.NodeReply] {
	return post[api.NodeReply](transport.Route("nodes", node, "heartbeat"), transport.BodyFunc(func() any { return compose() }))
}

// WorkPoll is an agent's request for work.
type WorkPoll struct {
	Node, Identity string
	Version        string // of the work that it has
	Fetches        bool   // it understands [api.WantedContainer.FetchLaunch]
}

// NodeWork waits until the node's work differs from the poll's version, or a log is asked for.
func NodeWork(poll WorkPoll) Call[api.Work] {
	query := url.Values{"identity": {poll.Identity}, "version": {poll.Version}, "fetches": {strconv.FormatBool(poll.Fetches)}}
	return longPoll[api.Work](transport.Route("nodes", poll.Node, "work"), query)
}

// SendLog answers an [api.LogRequest].
func SendLog(node, requestID string, reply api.LogReply) Call[NoReply] {
	return post[NoReply](transport.Route("nodes", node, "logs", requestID), reply)
}
