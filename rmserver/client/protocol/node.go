package protocol

import (
	"net/url"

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

// NodeWork waits until the node's work differs from version, or a log is asked for.
func NodeWork(node, identity, version string) Call[api.Work] {
	return longPoll[api.Work](transport.Route("nodes", node, "work"), url.Values{"identity": {identity}, "version": {version}})
}

// SendLog answers an [api.LogRequest].
func SendLog(node, requestID string, reply api.LogReply) Call[NoReply] {
	return post[NoReply](transport.Route("nodes", node, "logs", requestID), reply)
}
