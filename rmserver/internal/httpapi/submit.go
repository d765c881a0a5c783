package httpapi

import (
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (s *server) newApplication(r *http.Request, caller *auth.Caller) (any, error) {
	return s.service.NewApplication(r.Context(), caller)
}

func (s *server) submit(r *http.Request, caller *auth.Caller) (any, error) {
	body := hadoopjson.Submission{Submission: service.DefaultSubmission()}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	sub, options := body.Split()
	keepOwnClientsText(r, &sub.Launch)
	id, err := s.service.Submit(r.Context(), caller, sub, options)
	if err != nil {
		return nil, err
	}
	return rawReply(func(w http.ResponseWriter) {
		w.Header().Set("Location", originOf(r).URL(api.BasePath+"/apps/"+id.String()))
		w.WriteHeader(http.StatusAccepted)
	}), nil
}

// keepOwnClientsText makes a launch from the provider or the CLI verbatim. Those of 0.1.0 cannot ask for that.
func keepOwnClientsText(r *http.Request, launch *api.Launch) {
	product, _, _ := strings.Cut(r.UserAgent(), "/")
	if product == "terraform-provider-yarn" || product == "rmserver" {
		launch.Verbatim = launch.HasMarkers()
	}
}

type submissionReply struct {
	Submission api.Submission `json:"submission"`
}

func (s *server) getSubmission(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	sub, err := s.service.Submission(r.Context(), caller, id)
	reply := &submissionReply{sub}
	return replyWithFiles(reply, &reply.Submission.Launch.Files), err
}
