package httpapi

import (
	"io"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (s *server) listSchedules(r *http.Request, caller *auth.Caller) (any, error) {
	schedules, err := s.service.Schedules(r.Context(), caller)
	list := jsonList{before: `{"schedules":{"schedule":[`, after: `]}}`, empty: `{"schedules":{"schedule":[]}}`}
	return listReply(list, schedules, func(w io.Writer, schedule api.Schedule) error {
		return encodeWithFiles(w, &schedule, &schedule.Application.Launch.Files)
	}), err
}

type scheduleBody struct {
	Schedule api.Schedule `json:"schedule"`
}

func scheduleReply(schedule api.Schedule) partsReply {
	reply := &scheduleBody{schedule}
	return replyWithFiles(reply, &reply.Schedule.Application.Launch.Files)
}

func (s *server) getSchedule(r *http.Request, caller *auth.Caller) (any, error) {
	schedule, err := s.service.Schedule(r.Context(), caller, r.PathValue("schedule"))
	return scheduleReply(schedule), err
}

func (s *server) putSchedule(r *http.Request, caller *auth.Caller) (any, error) {
	name := r.PathValue("schedule")
	body := scheduleBody{api.Schedule{Name: name, Application: service.DefaultSubmission()}}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if body.Schedule.Name != name {
		return nil, invalid("name", "the body names %q and the path %q; name the same schedule in both", body.Schedule.Name, name)
	}
	keepOwnClientsText(r, &body.Schedule.Application.Launch)
	schedule, err := s.service.PutSchedule(r.Context(), caller, &body.Schedule)
	return scheduleReply(schedule), err
}

func (s *server) deleteSchedule(r *http.Request, caller *auth.Caller) (any, error) {
	return emptyReply{}, s.service.DeleteSchedule(r.Context(), caller, r.PathValue("schedule"))
}
