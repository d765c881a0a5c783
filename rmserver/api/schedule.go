package api

import (
	"cmp"
	"fmt"
	"regexp"
)

// Overlap says what a schedule does when its last run is still going.
type Overlap string

// The choices for an overlap.
const (
	OverlapSkip    Overlap = "skip"
	OverlapReplace Overlap = "replace" // kill the earlier run, and submit
	OverlapAllow   Overlap = "allow"
)

// DefaultMaxLatenessMs applies to a schedule that sets no lateness.
const DefaultMaxLatenessMs = 60_000

// EnvScheduledTime gives a schedule's run the time that it was scheduled for, in RFC 3339.
const EnvScheduledTime = "YARN_SCHEDULED_TIME"

// ScheduleTag returns the tag that every run of a schedule carries.
func ScheduleTag(name string) string { return "schedule:" + name }

// Schedule submits an application again and again, at most once for each of its
// scheduled times. rmserver only.
type Schedule struct {
	Name string `json:"name"`

	// Cron has five fields, or is a word such as @hourly. It is read in TimeZone,
	// an IANA name, or in UTC if that is empty.
	Cron     string `json:"cron,omitempty"`
	TimeZone string `json:"timeZone,omitempty"`
	// IntervalMs, in place of Cron, fires at its multiples since the Unix epoch.
	IntervalMs int64 `json:"intervalMs,omitempty"`

	Overlap Overlap `json:"overlap,omitempty"` // OverlapSkip if it is empty
	// MaxLatenessMs is how long after its scheduled time a run may still start. Of several
	// that were missed, only the latest does.
	MaxLatenessMs int64 `json:"maxLatenessMs,omitempty"`
	// Paused skips every scheduled time. Those runs are not started later.
	Paused bool `json:"paused,omitempty"`

	// Application has no ID, and gives its timeouts as totals. Without a name it
	// takes the schedule's.
	Application Submission `json:"application"`

	// Status is the server's to set, and is ignored in a request.
	Status *ScheduleStatus `json:"status,omitempty"`
}

// ScheduleStatus is what a schedule has done.
type ScheduleStatus struct {
	User string `json:"user"` // who wrote it last, and owns its runs
	// Redacted says that the command, the environment and the files are left out,
	// because the caller is neither that user nor an administrator.
	Redacted bool `json:"redacted,omitempty"`
	// HasSecrets says that the application has some, which a write without them removes.
	HasSecrets bool  `json:"hasSecrets,omitempty"`
	NextTime   int64 `json:"nextTime,omitempty"` // 0 while it is paused

	LastTime          int64  `json:"lastTime,omitempty"` // the scheduled time of the last run
	LastApplicationID string `json:"lastApplicationId,omitempty"`
	// LastProblem says why the latest scheduled time had no run. A run clears it.
	LastProblem string `json:"lastProblem,omitempty"`

	Runs    int64 `json:"runs"`
	Skipped int64 `json:"skipped"` // for an overlap
	Missed  int64 `json:"missed"`  // how often it fired too late; once may cover many scheduled times
	Refused int64 `json:"refused"` // by the queue, or for a budget of its user
}

var scheduleName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

// ValidateScheduleName checks a name, which must survive being part of a tag.
func ValidateScheduleName(name string) error {
	if len(name) > 128 || !scheduleName.MatchString(name) {
		return fmt.Errorf("%q cannot name a schedule; use up to 128 lower-case letters, digits, - and _, "+
			"starting with a letter or digit", name)
	}
	return nil
}

// Validate checks all but the cron expression and the time zone.
func (s *Schedule) Validate() error {
	const secondMs, maxCronBytes = 1000, 1024
	longest := MaxDuration.Milliseconds()
	if err := ValidateScheduleName(s.Name); err != nil {
		return invalid("name", "%v", err)
	}
	switch overlap := cmp.Or(s.Overlap, OverlapSkip); {
	case (s.Cron == "") == (s.IntervalMs == 0):
		return invalid("cron", "give exactly one of cron and intervalMs")
	case len(s.Cron) > maxCronBytes:
		return invalid("cron", "has %d bytes; shorten it to %d", len(s.Cron), maxCronBytes)
	case s.Cron == "" && (s.IntervalMs < secondMs || s.IntervalMs > longest):
		return invalid("intervalMs", "%d ms is out of range; give from a second to 100 years", s.IntervalMs)
	case s.Cron == "" && s.TimeZone != "":
		return invalid("timeZone", "an interval is the same in every zone; remove timeZone, or use cron")
	case overlap != OverlapSkip && overlap != OverlapReplace && overlap != OverlapAllow:
		return invalid("overlap", "%q is not one of %s, %s and %s", overlap, OverlapSkip, OverlapReplace, OverlapAllow)
	case s.MaxLatenessMs != 0 && (s.MaxLatenessMs < secondMs || s.MaxLatenessMs > longest):
		return invalid("maxLatenessMs", "%d ms is out of range; give from a second to 100 years", s.MaxLatenessMs)
	case s.Application.ID != "":
		return invalid("application.application-id", "each run gets an id of its own; leave it out")
	case s.Application.Claim != nil:
		return invalid("application.claim", "it would refuse every run but the first; leave it out, and see overlap")
	}
	for i, t := range s.Application.Timeouts.Timeout {
		if at, _, _ := t.Limit(""); !at.IsZero() {
			field := fmt.Sprintf("application.timeouts.timeout[%d].expiryTime", i)
			return invalid(field, "one timestamp cannot suit every run; give totalSeconds")
		}
	}
	return Within("application", s.Application.validateWithoutID())
}
