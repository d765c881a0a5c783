package httpapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

type appReply struct {
	App *hadoopjson.App `json:"app"`
}

func (s *server) getApp(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	app, err := s.service.App(r.Context(), caller, id)
	if err != nil {
		return nil, err
	}
	q := parseQuery(r)
	deselected := deselectedFields(q)
	return appReply{hadoopjson.NewApp(&app, originOf(r), deselected)}, q.err
}

func deselectedFields(q *query) []hadoopjson.AppField {
	return choices(q, "deSelects", hadoopjson.OptionalAppFields...)
}

// appStatus reads the status of the application in the path.
func (s *server) appStatus(r *http.Request, caller *auth.Caller) (service.AppStatus, error) {
	id, err := appID(r)
	if err != nil {
		return service.AppStatus{}, err
	}
	return s.service.AppStatus(r.Context(), caller, id)
}

// readAppUpdate decodes the body of a request that changes the application in the path, and returns its id.
func readAppUpdate(r *http.Request, body any) (api.AppID, error) {
	id, err := appID(r)
	if err != nil {
		return id, err
	}
	return id, readJSON(r, body)
}

type appStateReply struct {
	State api.AppState `json:"state"`
}

func (s *server) getAppState(r *http.Request, caller *auth.Caller) (any, error) {
	status, err := s.appStatus(r, caller)
	return appStateReply{status.State}, err
}

// putAppState is how Hadoop's REST API spells a kill.
func (s *server) putAppState(r *http.Request, caller *auth.Caller) (any, error) {
	var body struct {
		State       string `json:"state"`
		Diagnostics string `json:"diagnostics"`
	}
	id, err := readAppUpdate(r, &body)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(body.State, string(api.AppKilled)) {
		return nil, invalid("state", "%q cannot be asked for; the only state that can is %s", body.State, api.AppKilled)
	}
	status, err := s.service.Kill(r.Context(), caller, id, body.Diagnostics)
	reply := appStateReply{status.State}
	if status.State.Ended() {
		return reply, err
	}
	return rawReply(func(w http.ResponseWriter) { writeJSON(w, http.StatusAccepted, reply) }), err
}

type appQueueBody struct {
	Queue string `json:"queue"`
}

func (s *server) getAppQueue(r *http.Request, caller *auth.Caller) (any, error) {
	status, err := s.appStatus(r, caller)
	return appQueueBody{status.Queue}, err
}

func (s *server) putAppQueue(r *http.Request, caller *auth.Caller) (any, error) {
	var body appQueueBody
	id, err := readAppUpdate(r, &body)
	if err != nil {
		return nil, err
	}
	if body.Queue == "" {
		return nil, invalid("queue", `it is missing; send {"queue":"root.default"}`)
	}
	status, err := s.service.Move(r.Context(), caller, id, body.Queue)
	return appQueueBody{status.Queue}, err
}

type priorityBody struct {
	Priority *int32 `json:"priority"`
}

func (s *server) getPriority(r *http.Request, caller *auth.Caller) (any, error) {
	status, err := s.appStatus(r, caller)
	return priorityBody{new(status.Priority)}, err
}

func (s *server) putPriority(r *http.Request, caller *auth.Caller) (any, error) {
	var body struct {
		Priority *int32       `json:"priority"`
		Wrapped  priorityBody `json:"applicationpriority"`
	}
	id, err := readAppUpdate(r, &body)
	if err != nil {
		return nil, err
	}
	priority := cmp.Or(body.Priority, body.Wrapped.Priority)
	if priority == nil {
		return nil, invalid("priority", `it is missing; send {"priority":5}`)
	}
	status, err := s.service.SetPriority(r.Context(), caller, id, *priority)
	return priorityBody{new(status.Priority)}, err
}

type graceBody struct {
	Seconds *float64 `json:"graceSeconds"`
}

func (s *server) putGrace(r *http.Request, caller *auth.Caller) (any, error) {
	var body graceBody
	id, err := readAppUpdate(r, &body)
	if err != nil {
		return nil, err
	}
	status, err := s.service.SetGrace(r.Context(), caller, id, body.Seconds)
	return graceBody{status.GraceSeconds}, err
}

type managedBody struct {
	Managed api.Managed `json:"managed"`
}

func (s *server) putManaged(r *http.Request, caller *auth.Caller) (any, error) {
	var body managedBody
	id, err := readAppUpdate(r, &body)
	if err != nil {
		return nil, err
	}
	status, err := s.service.SetManaged(r.Context(), caller, id, body.Managed)
	body.Managed.Settings = append([]string{}, status.ManagedBy[body.Managed.By]...) // [] for none, not null
	return body, err
}

type diagnosisReply struct {
	Diagnosis api.Diagnosis `json:"diagnosis"`
}

func (s *server) getDiagnosis(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	diagnosis, err := s.service.Diagnose(r.Context(), caller, id)
	return diagnosisReply{diagnosis}, err
}

type appWaitReply struct {
	WaitTime api.AppWait `json:"waitTime"`
}

func (s *server) getAppWait(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	wait, err := s.service.AppWait(r.Context(), caller, id)
	return appWaitReply{wait}, err
}
