package calendar

import (
	"strings"
	"testing"
	"time"
)

func ms(t *testing.T, text string) int64 {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return at.UnixMilli()
}

func TestScheduledTimes(t *testing.T) {
	for name, tc := range map[string]struct {
		cron, zone string
		intervalMs int64
		times      string // the first is where to start
	}{
		"an interval keeps to the clock": {"", "", 300_000, "2027-01-01T10:03:07Z 2027-01-01T10:05:00Z 2027-01-01T10:10:00Z"},
		"UTC by default":                 {"@daily", "", 0, "2027-01-01T00:00:00Z 2027-01-02T00:00:00Z"},
		"either day field":               {"0 0 13 * FRI", "", 0, "2027-01-07T00:00:00Z 2027-01-08T00:00:00Z 2027-01-13T00:00:00Z"},
		"a leap day":                     {"0 0 29 2 *", "", 0, "2096-03-01T00:00:00Z 2104-02-29T00:00:00Z"},
		"a skipped time fires once": {"30 2 * * *", "Europe/Berlin", 0,
			"2027-03-27T03:00:00+01:00 2027-03-28T03:30:00+02:00 2027-03-29T02:30:00+02:00"},
		"a repeated time fires once": {"30 2 * * *", "Europe/Berlin", 0,
			"2027-10-30T03:00:00+02:00 2027-10-31T02:30:00+02:00 2027-11-01T02:30:00+01:00"},
		"also from within the repeat": {"30 1 * * *", "America/New_York", 0, "2027-11-07T01:10:00-05:00 2027-11-08T01:30:00-05:00"},
		"and where it is half an hour": {"45 1 * * *", "Australia/Lord_Howe", 0,
			"2027-04-03T12:00:00+11:00 2027-04-04T01:45:00+11:00 2027-04-05T01:45:00+10:30"},
		"every hour goes on in autumn": {"30 * * * *", "Europe/Berlin", 0,
			"2027-10-31T02:00:00+02:00 2027-10-31T02:30:00+02:00 2027-10-31T02:30:00+01:00 2027-10-31T03:30:00+01:00"},
		"and in spring": {"30 * * * *", "Europe/Berlin", 0,
			"2027-03-28T01:00:00+01:00 2027-03-28T01:30:00+01:00 2027-03-28T03:30:00+02:00 2027-03-28T04:30:00+02:00"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := New(tc.cron, tc.zone, tc.intervalMs)
			if err != nil {
				t.Fatal(err)
			}
			times := strings.Fields(tc.times)
			for i, want := range times[1:] {
				if got := c.After(ms(t, times[i])); got != ms(t, want) {
					t.Errorf("after %s comes %v, want %s", times[i], time.UnixMilli(got).UTC(), want)
				}
			}
			first, last := ms(t, times[0]), ms(t, times[len(times)-1])
			if got, none := c.Latest(first, last+999), c.Latest(last, last+999); got != last || none != 0 {
				t.Errorf("the latest is %d, and after that %d; want %d and 0", got, none, last)
			}
		})
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, tc := range [][3]string{
		{"* * * *", "", `cron expression: "* * * *" is not a cron expression`},
		{"0 0 * * * *", "", "is not a cron expression"},
		{"61 * * * *", "", "is not a cron expression"},
		{"@every 5m", "", "use an interval"},
		{"TZ=UTC * * * * *", "", "names a zone"},
		{"0 0 31 2 *", "", "never comes"},
		{"@daily", "Berlin", `time zone: "Berlin" is not a time zone`},
		{"@daily", "Local", "is not a time zone"},
	} {
		if _, err := New(tc[0], tc[1], 0); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("%q in %q gave %v, want %q", tc[0], tc[1], err, tc[2])
		}
	}
}

func TestLatestIsTheLastOfTheSeriesHoweverLongTheSpan(t *testing.T) {
	from := ms(t, "2027-03-26T22:17:03Z")
	for _, cron := range []string{"*/7 2,3 * * *", "30 2 * * *", "1,2,59 * * * SUN", "0 0 29 2 *"} {
		c, err := New(cron, "Europe/Berlin", 0)
		if err != nil {
			t.Fatal(err)
		}
		var want int64
		for until := from; until < ms(t, "2027-03-30T00:00:00Z"); until += 611_000 {
			for at := c.After(max(from, want)); at <= until; at = c.After(at) {
				want = at
			}
			if got := c.Latest(from, until); got != want {
				t.Fatalf("%s until %d: got %d, want %d", cron, until, got, want)
			}
		}
	}

	everyMinute, _ := New("* * * * *", "", 0)
	if got := everyMinute.Latest(from, ms(t, "2126-05-05T05:05:05Z")); got != ms(t, "2126-05-05T05:05:00Z") {
		t.Errorf("after a century: got %d", got)
	}
}
