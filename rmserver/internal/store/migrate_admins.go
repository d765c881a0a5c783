package store

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Format 2 does not say whether an administrator submitted an application. These steps work
// it out for the schedules and the live applications. In doubt they take it to be a user's.

// markAdminOfSchedule relies on format 2 exempting only administrators' schedules from the queues' ACLs.
func markAdminOfSchedule(t table, _ *Upload, key string, _ []byte) error {
	var s record.Schedule
	if err := t.get(key, &s); err != nil || s.Spec == nil {
		return err
	}
	tokens, err := t.tokensOf(s.Spec.User)
	if err != nil {
		return err
	}
	s.Spec.Admin, s.Spec.WithoutUserToken = !s.UnderACLs, s.UnderACLs && len(tokens) == 0
	return t.put(key, &s)
}

// markAdminOfApp goes by the application's schedule, or else by the tokens that its user could have submitted it with.
func markAdminOfApp(t table, _ *Upload, key string, value []byte) error {
	var app record.App
	if err := decode([]byte(key), value, &app); err != nil {
		return err
	}
	var spec *record.Spec
	specKey := prefixSpec + strings.TrimPrefix(key, prefixLive)
	if err := t.get(specKey, &spec); err != nil || spec == nil {
		return err
	}
	var schedule record.Schedule
	if spec.Schedule != "" {
		if err := t.get(prefixSchedule+spec.Schedule, &schedule); err != nil {
			return err
		}
	}
	if from := schedule.Spec; from != nil && from.User == spec.User {
		spec.Admin, spec.WithoutUserToken = from.Admin, from.WithoutUserToken
		return t.put(specKey, spec)
	}

	tokens, err := t.tokensOf(spec.User)
	if err != nil {
		return err
	}
	asAdmin, asUser := false, false
	for _, token := range tokens {
		// A schedule that is gone may have been written at any time.
		if spec.Schedule != "" || wasValid(token, app.Submitted) {
			asAdmin, asUser = asAdmin || token.Admin, asUser || !token.Admin
		}
	}
	spec.Admin, spec.WithoutUserToken = asAdmin && !asUser, !asAdmin && !asUser
	return t.put(specKey, spec)
}

func wasValid(t record.Token, at int64) bool {
	// A request is authenticated a little before it is applied.
	const marginMs = 60_000
	endedBefore := func(end int64) bool { return end != 0 && end < at-marginMs }
	return t.Created <= at && !endedBefore(t.Expiry) && !endedBefore(t.Revoked)
}

// tokensOf returns a user's tokens, those that have ended too.
func (t table) tokensOf(user string) ([]record.Token, error) {
	quoted, err := json.Marshal(user)
	if err != nil {
		return nil, err
	}
	var tokens []record.Token
	for key, value := range t.flushed(prefixToken) {
		if !bytes.Contains(value, quoted) { // which spares decoding every token for every application
			continue
		}
		var token record.Token
		if err := decode(key, value, &token); err != nil {
			return nil, err
		}
		if token.User == user {
			tokens = append(tokens, token)
		}
	}
	return tokens, nil
}
