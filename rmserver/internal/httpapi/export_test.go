package httpapi

import (
	"net/http"
	"net/http/httptest"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// These are for the tests of stalled clients, which cannot wait for the real limits.

const ReplyTimeout = replyTimeout

var WithWriteDeadline = withWriteDeadline

// BodyReader reads a body as every route does.
var BodyReader = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if _, err := bodyOf(withBody(r)); err != nil {
		writeRefusal(w, err.(*api.Error)) //nolint:errorlint // it is never wrapped
	}
})

// withBody receives a request's body, as if the spool were full.
func withBody(r *http.Request) *http.Request {
	flow := flowcontrol.New(flowcontrol.Config{SpoolBytes: 1})
	body := receiveBody(r, flow.NewRequestBuffer(flowcontrol.Account{}))
	body.receiveRest(httptest.NewRecorder())
	r = r.WithContext(r.Context())
	r.Body = body
	return r
}

// Patterns returns the pattern of every route.
func Patterns() (patterns []string) {
	for _, rt := range new(server).routes() {
		patterns = append(patterns, rt.pattern)
	}
	return patterns
}
