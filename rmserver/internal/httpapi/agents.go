package httpapi

import (
	"net/http"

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
	poll := service.WorkPoll{Identity: q.Get("identity"), Version: q.Get("version"), Fetches: q.Get("fetches") == "true"}
	work, release, err := s.service.AwaitWork(r.Context(), caller, r.PathValue("node"), poll)
	return rawReply(func(w http.ResponseWriter) {
		defer release()
		writeJSON(w, http.StatusOK, work)
	}), err
}

func (s *server) deliverLogReply(r *http.Request, caller *auth.Caller) (any, error) {
	var reply api.LogReply
	if err := readLenientJSON(r, &reply); err != nil {
		return nil, err
	}
	return emptyReply{}, s.service.DeliverLogReply(r.Context(), caller, r.PathValue("node"), r.PathValue("request"), reply)
}
