package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type errorReply struct {
	Error *api.Error `json:"RemoteException"`
}

func invalid(field, format string, args ...any) error {
	return api.Errorf(api.CodeInvalid, field, format, args...)
}

// writeError sends a refusal to the caller, and any other error as the server's own fault.
func (s *server) writeError(w http.ResponseWriter, r *http.Request, err error) {
	refusal, ok := errors.AsType[*api.Error](inRESTWords(err))
	if !ok {
		s.logFailure(r, err)
		refusal = api.Errorf(api.CodeInternal, "", "the server failed: %v", err)
	}
	writeRefusal(w, refusal)
}

func writeRefusal(w http.ResponseWriter, refusal *api.Error) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	e := *refusal
	status := statusOf(e.Code)
	e.Field, e.Message = abridge(e.Field), abridge(e.Message)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="rmserver"`)
		e.Exception, e.JavaClassName = "AuthorizationException", "org.apache.hadoop.security.authorize."
	case http.StatusForbidden:
		e.Exception, e.JavaClassName = "ForbiddenException", "org.apache.hadoop.yarn.webapp."
	case http.StatusNotFound:
		e.Exception, e.JavaClassName = "NotFoundException", "org.apache.hadoop.yarn.webapp."
	case http.StatusBadRequest:
		e.Exception, e.JavaClassName = "BadRequestException", "org.apache.hadoop.yarn.webapp."
	default:
		e.Exception, e.JavaClassName = "YarnException", "org.apache.hadoop.yarn.exceptions."
	}
	e.JavaClassName += e.Exception
	if e.RetryAfterMs > 0 {
		w.Header().Set("Retry-After", strconv.FormatInt((e.RetryAfterMs+999)/1000, 10))
	}
	// With a Content-Length the client has the whole refusal at once, even while it is still sending.
	body, _ := json.Marshal(errorReply{&e})
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+len("\n")))
	writeJSON(w, status, json.RawMessage(body))
}

// abridge cuts the middle out of a text that quotes a huge value. The cause and
// the remedy are at its ends.
func abridge(text string) string {
	const end = 1024
	if len(text) <= 2*end {
		return text
	}
	return strings.ToValidUTF8(text[:end]+" ... "+text[len(text)-end:], "")
}

func statusOf(code api.Code) int {
	switch code {
	case api.CodeUnauthenticated:
		return http.StatusUnauthorized
	case api.CodeForbidden:
		return http.StatusForbidden
	case api.CodeNotFound, api.CodeNoRoute:
		return http.StatusNotFound
	case api.CodeMethodNotAllowed:
		return http.StatusMethodNotAllowed
	case api.CodeConflict, api.CodeTagClaimed, api.CodeQueueStopped, api.CodeQueueFull, api.CodeOverBudget,
		api.CodeStaleHeartbeat, api.CodeNotRegistered:
		return http.StatusConflict
	case api.CodeIDExpired, api.CodeAttemptOver:
		return http.StatusGone
	case api.CodeStaleVersion:
		return http.StatusPreconditionFailed
	case api.CodeRequestTimeout:
		return http.StatusRequestTimeout
	case api.CodeBodyTooLarge:
		return http.StatusRequestEntityTooLarge
	case api.CodeTooEarly, api.CodeRateLimited:
		return http.StatusTooManyRequests
	case api.CodeInternal:
		return http.StatusInternalServerError
	case api.CodeNodeUnreachable:
		return http.StatusBadGateway
	case api.CodeUnavailable:
		return http.StatusServiceUnavailable
	case api.CodeNoSpace:
		return http.StatusInsufficientStorage
	default:
		return http.StatusBadRequest
	}
}
