package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// PutHadoopCredential makes the credential that the caller knows by a name, or renews it. A Hadoop client reads
// its token file only once, so the password stays the same, even if the credential has expired meanwhile.
func (s *Service) PutHadoopCredential(
	ctx context.Context, caller *auth.Caller, name string, request api.HadoopCredentialRequest,
) (api.HadoopCredential, error) {
	id, err := s.ownCredentialID(caller, name)
	if err != nil {
		return api.HadoopCredential{}, err
	}
	if !s.cfg.HadoopRPC.On() {
		return api.HadoopCredential{}, api.Errorf(api.CodeUnsupported, "",
			"the server has Hadoop's RPC off, as it does by default beyond loopback; on a network that you trust, start it with --hadoop-rpc")
	}
	if err := request.Validate(); err != nil {
		return api.HadoopCredential{}, err
	}
	credential := record.Credential{
		ID: id, User: caller.User, Source: s.auth.Source(caller),
		Timeouts: map[api.TimeoutType]record.Limit{}, GraceMs: asMs(request.GraceSeconds),
	}
	if request.Claim != nil {
		credential.ClaimTag, credential.ClaimAfter = strings.ToLower(request.Claim.Tag), request.Claim.After
	}
	for _, setting := range request.Timeouts.Timeout {
		typ, limit, _ := parseTimeoutSetting(setting)
		credential.Timeouts[typ] = limit
	}
	put, err := runAudited(ctx, s, caller, "credential.put", credentialTarget(id), cluster.PutCredential(credential, request.Validity()))
	if err != nil {
		return api.HadoopCredential{}, err
	}
	token := s.auth.CredentialToken(id)
	return api.HadoopCredential{
		Identifier: token.Identifier, Password: token.Password,
		User: put.User, ExpiryTime: put.Expiry, Protection: s.cfg.HadoopRPC.Protection,
	}, nil
}

// CancelHadoopCredential ends the credential that the caller knows by a name. A repeat changes nothing.
func (s *Service) CancelHadoopCredential(ctx context.Context, caller *auth.Caller, name string) error {
	id, err := s.ownCredentialID(caller, name)
	if err != nil {
		return err
	}
	_, err = runAudited(ctx, s, caller, "credential.cancel", credentialTarget(id), cluster.CancelCredential(id))
	return err
}

// ownCredentialID authorizes the caller to keep credentials, and returns the id of the one with a name.
func (s *Service) ownCredentialID(caller *auth.Caller, name string) (string, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return "", err
	}
	if caller.Credential() != "" {
		return "", forbidden("a Hadoop credential cannot make, renew or cancel one; send the token that it was made with")
	}
	return s.auth.CredentialID(caller, name), api.ValidateCredentialName(name)
}

func (s *Service) validCredential(id string) (*record.Credential, error) {
	credential := s.manager.AdmissionSnapshot().Credentials.Valid(time.Now().UnixMilli(), id)
	if credential == nil {
		return nil, auth.EndedCredential()
	}
	return credential, nil
}

// applyCredential gives a spec the timeouts and the grace period of the credential that submits it, if one does.
// It returns the claim that the credential makes for it, or nil.
func (s *Service) applyCredential(spec *record.Spec, caller *auth.Caller) (*api.TagClaim, error) {
	if caller.Credential() == "" {
		return nil, nil
	}
	credential, err := s.validCredential(caller.Credential())
	if err != nil {
		return nil, err
	}
	for typ, limit := range credential.Timeouts {
		spec.SetTimeout(typ, limit)
	}
	spec.GraceMs = cmp.Or(credential.GraceMs, spec.GraceMs)
	if !slices.Contains(spec.Tags, credential.ClaimTag) {
		return nil, nil
	}
	return &api.TagClaim{Tag: credential.ClaimTag, After: credential.ClaimAfter}, nil
}
