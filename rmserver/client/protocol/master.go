package protocol

import (
	"encoding/json"
	"net/url"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// The calls in this file are an ApplicationMaster's, and take its attempt's token.

func attemptRoute(id api.AttemptID, action string) string {
	return transport.Route("apps", id.App.String(), "appattempts", id.String(), action)
}

// RegisterMaster makes the application RUNNING.
func RegisterMaster(id api.AttemptID) Call[api.MasterReply] {
	return post[api.MasterReply](attemptRoute(id, "register"), nil)
}

// EncodedAllocate is an [api.Allocate] whose launches are in JSON already.
type EncodedAllocate struct {
	api.Allocate
	Launches []json.RawMessage `json:"launches,omitempty"`
}

// Allocate sends a heartbeat. It calls compose for each attempt.
func Allocate[Body api.Allocate | EncodedAllocate](id api.AttemptID, compose func() Body) Call[api.MasterReply] {
	return post[api.MasterReply](attemptRoute(id, "allocate"), transport.BodyFunc(func() any { return compose() }))
}

// MasterEvents waits for events after the given one.
func MasterEvents(id api.AttemptID, after int64) Call[api.MasterReply] {
	return longPoll[api.MasterReply](attemptRoute(id, "events"), url.Values{"after": {strconv.FormatInt(after, 10)}})
}

// UnregisterMaster gives the application's outcome.
func UnregisterMaster(id api.AttemptID, u api.Unregister) Call[NoReply] {
	return post[NoReply](attemptRoute(id, "unregister"), u)
}
