// Package calendar says when a schedule fires. Times are milliseconds since the epoch.
//
// Daylight saving follows classic cron. A time of day that the clocks skip fires
// once, just after the gap, and one that they repeat fires the first time only. An
// expression that fires in every hour simply goes on through both.
package calendar

import (
	"cmp"
	"strings"
	"time"
	_ "time/tzdata" // a static binary may run where there are no zone files

	cron "github.com/netresearch/go-cron"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// Calendar is a series of times. It is never changed.
type Calendar struct {
	intervalMs int64
	spec       *cron.SpecSchedule
	zone       *time.Location
}

// As in classic cron, a day matches if either of the two day fields does.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)

// New returns the multiples of intervalMs if that is above 0, and otherwise the
// times of a cron expression in a zone, by default UTC.
func New(expression, zone string, intervalMs int64) (Calendar, error) {
	if intervalMs > 0 {
		return Calendar{intervalMs: intervalMs}, nil
	}
	location, err := time.LoadLocation(cmp.Or(zone, "UTC"))
	if err != nil || zone == "Local" {
		return Calendar{}, refusal.Errorf(api.CodeInvalid, refusal.TimeZone,
			"%q is not a time zone; give an IANA name such as Europe/Berlin", zone)
	}
	const syntax = "write minute, hour, day of month, month and day of week, as in */5 * * * *"
	if strings.Contains(expression, "TZ=") {
		return Calendar{}, invalidCron("%q names a zone; give that as the time zone, and %s", expression, syntax)
	}
	parsed, err := parser.Parse(strings.TrimSpace(expression))
	if err != nil {
		return Calendar{}, invalidCron("%q is not a cron expression: %v; %s", expression, err, syntax)
	}
	shared, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return Calendar{}, invalidCron("%q names no times of day; use an interval, or %s", expression, syntax)
	}
	spec := *shared
	spec.Location, spec.MaxSearchYears = location, 9 // 29 February can be eight years away
	c := Calendar{spec: &spec, zone: location}
	if c.After(0) == deadlines.Never {
		return Calendar{}, invalidCron("%q names a day that never comes; check the day and the month", expression)
	}
	return c, nil
}

func invalidCron(format string, args ...any) error {
	return refusal.Errorf(api.CodeInvalid, refusal.Cron, format, args...)
}

// After returns the first time later than t, or [deadlines.Never].
func (c Calendar) After(t int64) int64 {
	if c.spec == nil {
		return (t/c.intervalMs + 1) * c.intervalMs
	}
	const everyHour = 1<<24 - 1
	next := c.spec.Next(time.UnixMilli(t).In(c.zone))
	for !next.IsZero() && c.spec.Hour&everyHour != everyHour && repeated(next) {
		next = c.spec.Next(next)
	}
	if next.IsZero() {
		return deadlines.Never
	}
	return next.UnixMilli()
}

// repeated reports whether the clocks have shown t's time of day before, because they were just set back.
func repeated(t time.Time) bool {
	changed, _ := t.ZoneBounds()
	if changed.IsZero() {
		return false
	}
	_, before := changed.Add(-time.Second).Zone()
	_, after := t.Zone()
	return t.Sub(changed) < time.Duration(before-after)*time.Second
}

// Latest returns the last time that is later than from and no later than until, or 0.
func (c Calendar) Latest(from, until int64) (latest int64) {
	// Each round halves the span, which may be years of minutes after a long outage.
	for at := c.After(from); at <= until; at = c.After(from) {
		latest, from = at, at
		middle := at + (until-at)/2
		if c.After(middle) <= until {
			from = middle
		} else {
			until = middle
		}
	}
	return latest
}
