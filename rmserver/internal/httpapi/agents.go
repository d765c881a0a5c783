package httpapi

import (
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (s *server) registerNode(r *http.Request, caller *auth.Caller) (any, error) {
	var registration api.NodeRegistration
	if err := readLenientJSON(r, &registration); err != nil {
		return nil, err
	}
	return s.service.RegisterNode(r.Context(), caller, r.PathValue("node"), registration)
}

// closeIdleIntervalMs is the advised interval from which the server closes the connection of
// a heartbeat without reports. An idle node then holds only the connection of its long poll:
// a second one would cost more memory and descriptors than connecting every few seconds does.
const closeIdleIntervalMs = 5000

func (s *server) nodeHeartbeat(r *http.Request, caller *auth.Caller) (any, error) {
	var heartbeat api.NodeHeartbeat
	if err := readLenientJSON(r, &heartbeat); err != nil {
		return nil, err
	}
	reply, err := s.service.NodeHeartbeat(r.Context(), caller, r.PathValue("node"), heartbeat)
	if len(heartbeat.Containers) > 0 || reply.NextHeartbeatMs < closeIdleIntervalMs {
		return reply, err
	}
	return rawReply(func(w http.ResponseWriter) {
		w.Header().Set("Connection", "close")
		writeJSON(w, http.StatusOK, reply)
	}), err
}

func (s *server) awaitWork(r *http.Request, caller *auth.Caller) (any, error) {
	q := r.URL.Query()
	node, poll := r.PathValue("node"), service.WorkPoll{Identity: q.Get("identity"), Version: q.Get("version")}
	if q.Get("fetches") == "true" {
		return s.service.AwaitWork(r.Context(), caller, node, poll)
	}
	work, containers, err := s.service.AwaitWholeWork(r.Context(), caller, node, poll)
	if err != nil {
		return nil, err
	}
	return wholeWorkReply(work, containers)
}

// wholeWorkReply writes work, which has no containers, and puts each of the given ones into it as it comes.
func wholeWorkReply(work api.Work, containers iter.Seq2[api.WantedContainer, error]) (partsReply, error) {
	text, err := json.Marshal(work)
	if err != nil {
		return nil, err
	}
	before, after, _ := strings.Cut(string(text), `"containers":null`)
	before, after = before+`"containers":[`, "]"+after
	return listReply(jsonList{before, after, before + after}, containers, func(w io.Writer, ctr api.WantedContainer) error {
		if ctr.Launch == nil {
			return json.NewEncoder(w).Encode(ctr)
		}
		return encodeWithFiles(w, &ctr, &ctr.Launch.Files)
	}), nil
}

func (s *server) deliverLogReply(r *http.Request, caller *auth.Caller) (any, error) {
	var reply api.LogReply
	if err := readLenientJSON(r, &reply); err != nil {
		return nil, err
	}
	return emptyReply{}, s.service.DeliverLogReply(r.Context(), caller, r.PathValue("node"), r.PathValue("request"), reply)
}
