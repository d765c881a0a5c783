package service

import (
	"cmp"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func (s *Service) validCredential(id string) (*record.Credential, error) {
	credential := s.manager.AdmissionSnapshot().Credentials.Valid(time.Now().UnixMilli(), id)
	if credential == nil {
		return nil, auth.EndedCredential()
	}
	return credential, nil
}

// applyCredential gives a spec the timeouts and the grace period of the credential that submits it, if one does.
func (s *Service) applyCredential(spec *record.Spec, caller *auth.Caller) error {
	if caller.Credential() == "" {
		return nil
	}
	credential, err := s.validCredential(caller.Credential())
	if err != nil {
		return err
	}
	for typ, limit := range credential.Timeouts {
		spec.SetTimeout(typ, limit)
	}
	spec.GraceMs = cmp.Or(credential.GraceMs, spec.GraceMs)
	return nil
}
