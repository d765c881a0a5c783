package api

import (
	"math"
	"slices"
	"strings"
	"time"
)

// TimeoutType names a clock that can end an application (YARN-3813).
type TimeoutType string

// The types of timeouts. Hadoop has only the first.
const (
	// Lifetime runs from submission, time in the queue included.
	Lifetime TimeoutType = "LIFETIME"
	// QueueTime runs from submission until the first container is allocated.
	QueueTime TimeoutType = "QUEUE_TIME"
	// RunTime runs from the start of the first process, through every attempt.
	RunTime TimeoutType = "RUN_TIME"
)

// An application that exceeds a timeout ends with the timeout's name as the reason.
const (
	EndLifetime  = EndReason(Lifetime)
	EndQueueTime = EndReason(QueueTime)
	EndRunTime   = EndReason(RunTime)
)

// IsTimeout reports whether a timeout ended the application.
func (r EndReason) IsTimeout() bool { return slices.Contains(TimeoutTypes(), TimeoutType(r)) }

// TimeoutTypes returns every type, in the order in which replies list them.
func TimeoutTypes() []TimeoutType { return []TimeoutType{Lifetime, QueueTime, RunTime} }

// MaxGrace is the longest time from SIGTERM to SIGKILL that an application may ask for.
const MaxGrace = time.Hour

// ValidateGrace checks a grace period. nil stands for the server's.
func ValidateGrace(seconds *float64) error {
	if seconds != nil && (*seconds < 0 || *seconds > MaxGrace.Seconds()) {
		return invalid("graceSeconds", "%v is out of range; give 0 to %v", *seconds, MaxGrace.Seconds())
	}
	return nil
}

// Unlimited is the expiry time of a timeout that is not set. Sent to rmserver,
// it removes the limit.
const Unlimited = "UNLIMITED"

// ParseTimeoutType reads a type in any letter case.
func ParseTimeoutType(field, s string) (TimeoutType, error) {
	if t := TimeoutType(strings.ToUpper(s)); slices.Contains(TimeoutTypes(), t) {
		return t, nil
	}
	names := timeoutTypeNames()
	last := len(names) - 1
	return "", invalid(field, "%q is not a timeout type; use %s or %s", s, strings.Join(names[:last], ", "), names[last])
}

func timeoutTypeNames() (names []string) {
	for _, t := range TimeoutTypes() {
		names = append(names, string(t))
	}
	return names
}

// Timeout is a deadline as the server reports it.
type Timeout struct {
	Type       TimeoutType `json:"type"`
	ExpiryTime string      `json:"expiryTime"` // a timestamp, or Unlimited
	// RemainingSeconds is -1 with no limit, and otherwise never below 0.
	RemainingSeconds int64 `json:"remainingTimeInSeconds"`

	// TotalSeconds is the limit of a QueueTime or RunTime. These are listed only if
	// they are set, and their ExpiryTime is Unlimited while their clock does not run.
	TotalSeconds *float64 `json:"totalSeconds,omitempty"`
	// FromQueue is the queue whose default or maximum gave a Lifetime. rmserver only.
	FromQueue string `json:"fromQueue,omitempty"`
	// Warning, in the reply to an update, names the nodes that have not confirmed
	// an extension and would still enforce the old deadline, or says that the update
	// came too late. rmserver only.
	Warning string `json:"warning,omitempty"`
}

// Expiry returns the deadline, and false if there is none.
func (t Timeout) Expiry() (time.Time, bool) {
	at, err := ParseInstant(t.ExpiryTime)
	return at, err == nil
}

// Timeouts is an application's deadlines, one of each type.
type Timeouts struct {
	Timeout List[Timeout] `json:"timeout"`
}

// Of returns the timeout of a type, which is unlimited if it is absent.
func (ts Timeouts) Of(typ TimeoutType) Timeout {
	for _, t := range ts.Timeout {
		if t.Type == typ {
			return t
		}
	}
	return Timeout{Type: typ, ExpiryTime: Unlimited, RemainingSeconds: -1}
}

// End returns the deadline by which the application ends whatever it does, and false if there is none.
// That of a [QueueTime] does not count, because a start lifts it.
func (ts Timeouts) End() (end time.Time, limited bool) {
	for _, t := range ts.Timeout {
		if at, ok := t.Expiry(); ok && t.Type != QueueTime && (!limited || at.Before(end)) {
			end, limited = at, true
		}
	}
	return end, limited
}

// TimeoutSetting sets a deadline by ExpiryTime or by TotalSeconds. Neither
// depends on when the request arrives, so it can be repeated.
type TimeoutSetting struct {
	Type TimeoutType `json:"type"`
	// ExpiryTime is a timestamp from [FormatInstant]. rmserver also takes
	// RFC 3339 and Unlimited, and for a type other than Lifetime only that.
	ExpiryTime string `json:"expiryTime,omitempty"`
	// TotalSeconds counts from where the clock of Type starts, and may have a fraction. rmserver only.
	TotalSeconds *float64 `json:"totalSeconds,omitempty"`
}

// Limit returns what s asks for: a timestamp, a total, or neither for no limit.
func (s TimeoutSetting) Limit(field string) (at time.Time, total time.Duration, err error) {
	typ, err := ParseTimeoutType(field+".type", string(s.Type))
	if err != nil {
		return at, 0, err
	}
	switch {
	case (s.ExpiryTime == "") == (s.TotalSeconds == nil):
		return at, 0, invalid(field+".expiryTime", "give exactly one of expiryTime and totalSeconds")
	case s.TotalSeconds != nil:
		seconds := *s.TotalSeconds
		if !(seconds >= 0.001 && seconds <= MaxDuration.Seconds()) {
			return at, 0, invalid(field+".totalSeconds",
				"%v is not a timeout; give seconds above 0 and up to 100 years, or expiryTime %s for no limit", seconds, Unlimited)
		}
		return at, time.Duration(math.Round(seconds*1000)) * time.Millisecond, nil
	case strings.EqualFold(s.ExpiryTime, Unlimited):
		return at, 0, nil
	case typ != Lifetime:
		return at, 0, invalid(field+".expiryTime", "%s is a length of time, not a timestamp; give totalSeconds", typ)
	}
	at, err = ParseInstant(s.ExpiryTime)
	if err != nil {
		return at, 0, invalid(field+".expiryTime", "%v", err)
	}
	if at.UnixMilli() <= 0 {
		return at, 0, invalid(field+".expiryTime", "%s is before the application's submission; give a later timestamp", s.ExpiryTime)
	}
	return at, 0, nil
}
