package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
)

type schedulerReply struct {
	Scheduler struct {
		Info hadoopjson.Scheduler `json:"schedulerInfo"`
	} `json:"scheduler"`
}

func (s *server) getScheduler(r *http.Request, caller *auth.Caller) (any, error) {
	report, err := s.service.Scheduler(r.Context(), caller)
	if err != nil {
		return nil, err
	}
	var reply schedulerReply
	reply.Scheduler.Info = hadoopjson.NewScheduler(&report)
	return reply, nil
}

type queueWaitReply struct {
	WaitTime api.QueueWait `json:"waitTime"`
}

func (s *server) getQueueWait(r *http.Request, caller *auth.Caller) (any, error) {
	wait, err := s.service.QueueWait(r.Context(), caller, r.URL.Query().Get("queue"))
	return queueWaitReply{wait}, err
}
