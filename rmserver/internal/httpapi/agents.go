package httpapi

import (
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

func nodeName(r *http.Request) (string, error) {
	name := r.PathValue("node")
	if err := api.ValidateNodeName(name); err != nil {
		return "", invalid("nodeId", "%v", err)
	}
	return name, nil
}

func (s *server) registerNode(r *http.Request) (any, error) {
	name, err := nodeName(r)
	if err != nil {
		return nil, err
	}
	reg, err := readValid[api.NodeRegistration](r)
	if err != nil {
		return nil, err
	}
	node := nodeSubject(name)
	read := func() (f facts) {
		s.Manager.Read(func(c *cluster.Cluster, _ int64) { f = node.describe(node.look(c)) })
		return f
	}
	before := read()
	reply, err := s.Manager.RegisterNode(name, reg)
	if err == nil {
		after := facts{"session": reply.Session} // so that an agent which takes another's place leaves a line
		maps.Copy(after, read())
		s.audit(r, "node.register", name, before, after)
	}
	return reply, err
}

func (s *server) nodeHeartbeat(r *http.Request) (any, error) {
	beat, err := readValid[api.NodeHeartbeat](r)
	if err != nil {
		return nil, err
	}
	reply, err := s.Manager.NodeHeartbeat(r.PathValue("node"), beat)
	// An idle node then holds only the connection of its poll. A second one for each
	// would cost more, in memory and descriptors, than connecting anew every few seconds.
	const longRestMs = 5000
	if err != nil || len(beat.Containers) > 0 || reply.NextHeartbeatMs < longRestMs {
		return reply, err
	}
	return response(func(w http.ResponseWriter) {
		w.Header().Set("Connection", "close")
		writeJSON(w, http.StatusOK, reply)
	}), nil
}

func (s *server) nodeWork(r *http.Request) (any, error) {
	q := r.URL.Query()
	d, err := s.Manager.AwaitWork(r.Context(), r.PathValue("node"), q.Get("identity"), q.Get("version"))
	if err == nil { // the token may have ended while the poll waited, and work holds secrets
		_, err = s.authenticate(r)
	}
	if err != nil {
		return nil, err
	}
	work := api.Work{
		Epoch: s.Manager.Epoch(), Version: d.Version, LogRequests: d.LogRequests, Signals: d.Signals,
		Containers: make([]api.WantedContainer, len(d.Containers)),
	}
	now := time.Now().UnixMilli()
	for i, order := range d.Containers {
		work.Containers[i] = s.wireOrder(order, now)
	}
	return work, nil
}

func (s *server) wireOrder(o cluster.Order, now int64) api.WantedContainer {
	out := api.WantedContainer{ID: o.ID.String(), Size: o.Size, Master: o.Master, Stop: o.Stop, GraceMs: s.Grace.Milliseconds()}
	if o.GraceMs != nil {
		out.GraceMs = *o.GraceMs
	}
	if o.Deadline != 0 {
		out.RemainingMs = new(max(o.Deadline-now, 0))
	}
	if o.Launch == nil {
		return out
	}
	env := api.Entries{}
	maps.Copy(env, o.Launch.Environment)
	maps.Copy(env, o.Launch.Secrets)
	env[api.EnvContainerID], env[api.EnvAppID] = out.ID, o.ID.Attempt.App.String()
	if o.Instance > 0 {
		env[api.EnvShellID] = strconv.Itoa(o.Instance)
	}
	if o.Master {
		env[api.EnvAttemptID], env[api.EnvAttemptToken] = o.ID.Attempt.String(), s.attemptToken(o.ID.Attempt)
	}
	out.Launch = new(wireLaunch(o.Launch))
	out.Launch.Environment = env
	return out
}

func (s *server) answerLog(r *http.Request) (any, error) {
	var reply api.LogReply
	body, err := readBody(r)
	if err == nil {
		err = decodeJSON(body, &reply, false)
	}
	if err == nil {
		s.Manager.AnswerLog(r.PathValue("node"), r.PathValue("request"), reply)
	}
	return object{}, err
}
