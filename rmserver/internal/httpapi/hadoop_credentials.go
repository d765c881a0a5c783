package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

type credentialReply struct {
	Credential api.HadoopCredential `json:"credential"`
}

func (s *server) putHadoopCredential(r *http.Request, caller *auth.Caller) (any, error) {
	var body struct {
		Credential api.HadoopCredentialRequest `json:"credential"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	credential, err := s.service.PutHadoopCredential(r.Context(), caller, r.PathValue("credential"), body.Credential)
	return credentialReply{credential}, err
}

func (s *server) cancelHadoopCredential(r *http.Request, caller *auth.Caller) (any, error) {
	return emptyReply{}, s.service.CancelHadoopCredential(r.Context(), caller, r.PathValue("credential"))
}
