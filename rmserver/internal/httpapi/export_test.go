package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// These are for the tests of stalled clients, which cannot wait for the real limits.

const ReplyTimeout = replyTimeout

var WithWriteDeadline = withWriteDeadline

// BodyReader reads a body as every route does.
var BodyReader = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if _, err := readBody(r); err != nil {
		writeRefusal(w, err.(*api.Error)) //nolint:errorlint // it is never wrapped
	}
})

// Patterns returns the pattern of every route.
func Patterns() (patterns []string) {
	for _, rt := range new(server).routes() {
		patterns = append(patterns, rt.pattern)
	}
	return patterns
}
