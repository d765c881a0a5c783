package api

import (
	"errors"
	"fmt"
	"time"
)

// Code is the stable name of a refusal. Branch on it, never on a message.
type Code string

// The codes of refusals.
const (
	CodeInvalid          Code = "INVALID"            // a malformed or out-of-range value
	CodeUnauthenticated  Code = "UNAUTHENTICATED"    // no token, or a wrong one
	CodeForbidden        Code = "FORBIDDEN"          // the caller may not do this
	CodeNotFound         Code = "NOT_FOUND"          // no such application, node, queue or container
	CodeNoRoute          Code = "NO_ROUTE"           // the server does not serve this path
	CodeMethodNotAllowed Code = "METHOD_NOT_ALLOWED" // it serves the path, but not with this method
	CodeBodyTooLarge     Code = "BODY_TOO_LARGE"     // the request is larger than the server reads
	CodeRequestTimeout   Code = "REQUEST_TIMEOUT"    // the request took too long to arrive
	CodeUnsupported      Code = "UNSUPPORTED"        // valid on Hadoop, but rmserver would not honour it
	CodeUnknownQueue     Code = "UNKNOWN_QUEUE"      // the request names no leaf queue
	CodeQueueStopped     Code = "QUEUE_STOPPED"      // the queue takes no new applications
	CodeQueueFull        Code = "QUEUE_FULL"         // maximum-applications is reached
	CodeQueueInUse       Code = "QUEUE_IN_USE"       // the change needs the queue stopped or empty
	CodeOverQueueLimit   Code = "OVER_QUEUE_LIMIT"   // a lifetime or size above the queue's maximum
	CodeOverBudget       Code = "OVER_BUDGET"        // the user would hold more than one user may
	CodeRateLimited      Code = "RATE_LIMITED"       // the user starts applications too fast; repeat the request later
	CodeConflict         Code = "CONFLICT"           // the id or name belongs to something else
	CodeTagClaimed       Code = "TAG_CLAIMED"        // a newer application has the tag that the submission claims
	CodeIDExpired        Code = "ID_EXPIRED"         // the id's application has left the history
	CodeStaleVersion     Code = "STALE_VERSION"      // the configuration changed since it was read
	CodeStaleHeartbeat   Code = "STALE_HEARTBEAT"    // a later heartbeat or session has been seen
	CodeNotRegistered    Code = "NOT_REGISTERED"     // the node or master must register first
	CodeAttemptOver      Code = "ATTEMPT_OVER"       // the ApplicationMaster's attempt has ended
	CodeTooEarly         Code = "TOO_EARLY"          // a heartbeat came before the advised interval
	CodeNodeUnreachable  Code = "NODE_UNREACHABLE"   // the node that holds the answer did not give it
	CodeUnavailable      Code = "UNAVAILABLE"        // the server is stopping; repeat the request
	CodeNoSpace          Code = "NO_SPACE"           // the store is short of space; nothing was changed
	CodeInternal         Code = "INTERNAL"           // the server's own fault
)

// Error is a refusal. On the wire it is under the key "RemoteException".
type Error struct {
	Exception     string `json:"exception"`
	Message       string `json:"message"`
	JavaClassName string `json:"javaClassName"`

	// Code is sent by rmserver. For Hadoop, the client derives it from Status.
	Code Code `json:"code,omitempty"`
	// Field names the body field, parameter or configuration key at fault.
	Field string `json:"field,omitempty"`

	// Status is the HTTP status, and 0 for an error that never left the process.
	Status int `json:"-"`
	// RetryAfterMs accompanies [CodeTooEarly] and [CodeRateLimited], more exactly than the header can.
	RetryAfterMs int64 `json:"retryAfterMs,omitempty"`
}

// Errorf returns a refusal. The message should give the cause and the remedy.
func Errorf(code Code, field, format string, args ...any) *Error {
	return &Error{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// RetryAfter is how long the caller should wait before it repeats the request.
func (e *Error) RetryAfter() time.Duration {
	return time.Duration(e.RetryAfterMs) * time.Millisecond
}

// CodeOf returns the code of the [Error] in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// Within returns err with its field placed under an outer one.
func Within(outer string, err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	inner := *e
	inner.Field = outer + "." + e.Field
	return &inner
}

func invalid(field, format string, args ...any) error {
	return Errorf(CodeInvalid, field, format, args...)
}
