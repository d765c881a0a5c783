package api

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"
)

// timestampLayout is Hadoop's yyyy-MM-dd'T'HH:mm:ss.SSSZ.
const timestampLayout = "2006-01-02T15:04:05.000-0700"

// FormatInstant writes t in the one form that every Hadoop release reads.
func FormatInstant(t time.Time) string { return t.UTC().Format(timestampLayout) }

// ParseInstant reads Hadoop's form or RFC 3339, to the millisecond.
func ParseInstant(s string) (time.Time, error) {
	// When parsing, a layout without a fraction accepts any fraction.
	for _, layout := range []string{"2006-01-02T15:04:05-0700", time.RFC3339} {
		if t, err := time.Parse(layout, strings.ToUpper(s)); err == nil && 0 <= t.UTC().Year() && t.UTC().Year() <= 9999 {
			return t.UTC().Truncate(time.Millisecond), nil
		}
	}
	return time.Time{}, fmt.Errorf(
		"%q is not a timestamp with a time zone; write it as 2030-01-31T18:00:00Z or 2030-01-31T18:00:00.000+0000", s)
}

// MaxDuration is the longest timeout. Anything longer is meant to be no limit.
const MaxDuration = 100 * 365 * day

const day = 24 * time.Hour

const number = `(\d+(?:\.\d+)?|\.\d+)`

var (
	bareNumber = regexp.MustCompile(`^` + number + `$`)
	// Both forms capture weeks, days, hours, minutes and seconds, in that order.
	plainDuration = regexp.MustCompile(strings.ReplaceAll(`^(?:Nw *)?(?:Nd *)?(?:Nh *)?(?:Nm *)?(?:Ns *)?(?:Nms)?$`, "N", number))
	isoDuration   = regexp.MustCompile(strings.ReplaceAll(`(?i)^P(?:NW)?(?:ND)?(?:T(?:NH)?(?:NM)?(?:NS)?)?$`, "N", number))
	durationUnits = []time.Duration{7 * day, day, time.Hour, time.Minute, time.Second, time.Millisecond}
)

// ParseDuration reads a length of time as people type it: 90s, 1h30m, 2d, 1.5h,
// 500ms or PT2M. A day is 24 hours. The result is a whole number of
// milliseconds from 0 to [MaxDuration].
func ParseDuration(s string) (time.Duration, error) {
	text := strings.TrimSpace(s)
	if bareNumber.MatchString(text) {
		return 0, fmt.Errorf("%q has no unit; write %ss for seconds, %sm for minutes or %sh for hours", s, text, text, text)
	}
	if strings.HasPrefix(text, "-") {
		return 0, fmt.Errorf("%q is negative; write a length of time such as 90s, 1h30m or 2d", s)
	}
	match := plainDuration.FindStringSubmatch(text)
	if match == nil {
		match = isoDuration.FindStringSubmatch(text)
	}
	if match == nil || strings.Join(match[1:], "") == "" {
		return 0, fmt.Errorf("%q is not a duration; write it as 90s, 1h30m, 2d, 1.5h or PT2M", s)
	}
	ms := new(big.Rat) // exact, so that 1.1h is 66m
	for i, amount := range match[1:] {
		if n, ok := new(big.Rat).SetString(amount); ok {
			ms.Add(ms, n.Mul(n, big.NewRat(durationUnits[i].Milliseconds(), 1)))
		}
	}
	switch {
	case ms.Cmp(big.NewRat(MaxDuration.Milliseconds(), 1)) > 0:
		return 0, fmt.Errorf("%q is longer than 100 years, the longest duration", s)
	case !ms.IsInt():
		return 0, fmt.Errorf("%q is finer than a millisecond; round it", s)
	}
	return time.Duration(ms.Num().Int64()) * time.Millisecond, nil
}

// FormatDuration writes d to the millisecond, in a form that [ParseDuration]
// reads: 1h30m, 2d, 1.5s.
func FormatDuration(d time.Duration) string {
	d = max(d, 0).Truncate(time.Millisecond)
	var b strings.Builder
	for i, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if d >= unit {
			fmt.Fprintf(&b, "%d%c", d/unit, "dhm"[i])
			d %= unit
		}
	}
	if d > 0 || b.Len() == 0 {
		b.WriteString(d.String())
	}
	return b.String()
}
