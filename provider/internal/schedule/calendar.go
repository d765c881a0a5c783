package schedule

import (
	"fmt"
	"strings"
	"time"

	"github.com/netresearch/go-cron"
)

// The checks in this file repeat those of rmserver's calendar, which the provider
// may not import. TestCalendarChecksAgreeWithTheServer keeps the two in step.

var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)

func validateCron(expression string) error {
	const form = "write minute, hour, day of month, month and day of week, as in */5 * * * *"
	if strings.Contains(expression, "TZ=") {
		return fmt.Errorf("%q names a zone; give that as time_zone, and %s", expression, form)
	}
	parsed, err := cronParser.Parse(strings.TrimSpace(expression))
	if err != nil {
		return fmt.Errorf("%q is not a cron expression: %w; %s", expression, err, form)
	}
	shared, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return fmt.Errorf("%q names no times of day; use interval, or %s", expression, form)
	}
	spec := *shared
	spec.Location, spec.MaxSearchYears = time.UTC, 9 // 29 February can be eight years away
	if spec.Next(time.Unix(0, 0).UTC()).IsZero() {
		return fmt.Errorf("%q names a day that never comes; check the day and the month", expression)
	}
	return nil
}

func validateTimeZone(zone string) error {
	if _, err := time.LoadLocation(zone); err != nil || zone == "" || zone == "Local" {
		return fmt.Errorf("%q is not a time zone; give an IANA name such as Europe/Berlin", zone)
	}
	return nil
}
