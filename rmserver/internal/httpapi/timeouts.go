package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

type timeoutsReply struct {
	Timeouts api.Timeouts `json:"timeouts"`
}

func (s *server) getTimeouts(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	timeouts, err := s.service.Timeouts(r.Context(), caller, id)
	return timeoutsReply{timeouts}, err
}

type timeoutReply struct {
	Timeout api.Timeout `json:"timeout"`
}

func (s *server) getTimeout(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	timeout, err := s.service.Timeout(r.Context(), caller, id, api.TimeoutType(r.PathValue("type")))
	return timeoutReply{timeout}, err
}

func (s *server) putTimeout(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	setting, err := readTimeoutSetting(r)
	if err != nil {
		return nil, err
	}
	timeout, err := s.service.SetTimeout(r.Context(), caller, id, setting)
	return timeoutReply{timeout}, err
}

// readTimeoutSetting takes the type from the body or from the path.
func readTimeoutSetting(r *http.Request) (api.TimeoutSetting, error) {
	var body struct {
		Timeout *struct {
			api.TimeoutSetting
			// These are accepted so that a reply can be edited and sent back.
			Remaining json.RawMessage `json:"remainingTimeInSeconds"`
			FromQueue json.RawMessage `json:"fromQueue"`
			Warning   json.RawMessage `json:"warning"`
		} `json:"timeout"`
	}
	const example = `send {"timeout":{"type":"LIFETIME","expiryTime":"2030-01-31T18:00:00Z"}}`
	if err := readJSON(r, &body); err != nil {
		if refusal, ok := errors.AsType[*api.Error](err); ok && body.Timeout == nil {
			refusal.Message += "; " + example
		}
		return api.TimeoutSetting{}, err
	}
	if body.Timeout == nil {
		return api.TimeoutSetting{}, invalid("timeout", "it is missing; %s", example)
	}
	setting := body.Timeout.TimeoutSetting
	if inPath := r.PathValue("type"); inPath != "" {
		typ, err := api.ParseTimeoutType("type", inPath)
		if err != nil {
			return setting, err
		}
		if setting.Type != "" && !strings.EqualFold(string(setting.Type), string(typ)) {
			return setting, invalid("timeout.type", "the body names %q and the path %s; name the same type in both", setting.Type, typ)
		}
		setting.Type = typ
	}
	return setting, nil
}
