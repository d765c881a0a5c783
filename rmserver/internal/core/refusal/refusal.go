// Package refusal is how the core, and the service above it, reject a command.
//
// The core knows no protocol, so an [Error] says what was wrong as a [Subject], and
// names no field, header, route or flag. Each front end translates the subject into
// the words of its own protocol.
package refusal

import (
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Subject is the part of a command that was refused.
type Subject string

// The subjects of refusals.
const (
	// None is for a refusal of the command as a whole.
	None Subject = ""

	// Submitting and changing an application.
	UnissuedID      Subject = "application id"
	Queue           Subject = "queue"
	Size            Subject = "container size" // see [Error.Resource]
	NodeLabel       Subject = "node label"
	Lifetime        Subject = "lifetime" // as submitted
	TimeoutDeadline Subject = "deadline" // of an update that gives a timestamp, or removes the limit
	TimeoutLength   Subject = "timeout"  // of an update that gives a duration

	// Heartbeats. For an ask, a launch or a release, see [Error.Index].
	Sequence     Subject = "sequence"
	SeenEvent    Subject = "acknowledged event"
	Ask          Subject = "ask"
	AskSize      Subject = "size of an ask" // see [Error.Resource]
	AskNodeLabel Subject = "node label of an ask"
	Launch       Subject = "launch"
	Release      Subject = "release"

	// Nodes.
	UnknownNode  Subject = "node"
	NodeIdentity Subject = "node identity"
	NodeSession  Subject = "node session"
	Overcommit   Subject = "overcommitment"

	// The scheduler's configuration.
	ConfVersion  Subject = "configuration version"
	AddedQueue   Subject = "added queue"
	RemovedQueue Subject = "removed queue"

	// Schedules.
	UnknownSchedule Subject = "schedule"
	ScheduleName    Subject = "schedule name"
	Cron            Subject = "cron expression"
	TimeZone        Subject = "time zone"

	// The budgets of a user.
	StoredBudget   Subject = "stored bytes"
	RecordBudget   Subject = "records"
	ScheduleBudget Subject = "schedules"
	RunBudget      Subject = "runs a second"

	// Tokens.
	TokenID     Subject = "token id"
	TokenHash   Subject = "token hash"
	TokenExpiry Subject = "expiry"
)

// Error is a refusal.
type Error struct {
	Code    api.Code
	Subject Subject
	// Index is the position of the ask, launch or release in its heartbeat.
	Index int
	// Resource is the one of which a size has too much.
	Resource resource.Type
	Message  string
	// RetryAfterMs, unless 0, is how soon the same command can succeed.
	RetryAfterMs int64
}

// Errorf returns a refusal. The message gives the cause, and the remedy unless that depends on the protocol.
func Errorf(code api.Code, subject Subject, format string, args ...any) *Error {
	return &Error{Code: code, Subject: subject, Message: fmt.Sprintf(format, args...)}
}

// At sets the index, and returns e.
func (e *Error) At(index int) *Error {
	e.Index = index
	return e
}

func (e *Error) Error() string {
	if e.Subject == None {
		return e.Message
	}
	return string(e.Subject) + ": " + e.Message
}

// Unwrap lets [api.CodeOf] find the code.
func (e *Error) Unwrap() error { return &api.Error{Code: e.Code, Message: e.Message} }

// ScheduledAppError is the refusal of a schedule because of the application that it would submit.
type ScheduledAppError struct{ Err error }

func (e *ScheduledAppError) Error() string { return "the schedule's application: " + e.Err.Error() }

func (e *ScheduledAppError) Unwrap() error { return e.Err }
