package httpapi

import (
	"encoding/json"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
)

type nodesReply struct {
	Nodes struct {
		Node []hadoopjson.Node `json:"node,omitempty"`
	} `json:"nodes"`
}

func (s *server) listNodes(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	states := choices(q, "states",
		api.NodeRunning, api.NodeDraining, api.NodeDrained, api.NodeAway, api.NodeLost, "NEW", "REBOOTED", "SHUTDOWN")
	if q.err != nil {
		return nil, q.err
	}
	nodes, err := s.service.Nodes(r.Context(), caller, states)
	var reply nodesReply
	for _, node := range nodes {
		reply.Nodes.Node = append(reply.Nodes.Node, hadoopjson.NewNode(node, originOf(r)))
	}
	return reply, err
}

type nodeReply struct {
	Node hadoopjson.Node `json:"node"`
}

func (s *server) getNode(r *http.Request, caller *auth.Caller) (any, error) {
	node, err := s.service.Node(r.Context(), caller, r.PathValue("node"))
	return nodeReply{hadoopjson.NewNode(node, originOf(r))}, err
}

type nodeStateBody struct {
	State api.NodeState `json:"state"`
}

func (s *server) putNodeState(r *http.Request, caller *auth.Caller) (any, error) {
	var body nodeStateBody
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	state, err := s.service.SetNodeState(r.Context(), caller, r.PathValue("node"), body.State)
	return nodeStateBody{state}, err
}

type nodeSizeReply struct {
	Size api.Resource `json:"resourceInfo"`
}

func (s *server) resizeNode(r *http.Request, caller *auth.Caller) (any, error) {
	var body struct {
		Resource struct {
			api.Size
			// Accepted so that a node's totalResource can be edited and sent back.
			LongForm json.RawMessage `json:"resourceInformations"`
		} `json:"resource"`
		OvercommitTimeout *int64 `json:"overCommitTimeout"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	size := body.Resource.Size
	err := s.service.ResizeNode(r.Context(), caller, r.PathValue("node"), size, body.OvercommitTimeout)
	return nodeSizeReply{api.Resource(size)}, err
}
