package api_test

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestDurationIsReadAsPeopleTypeIt(t *testing.T) {
	for want, spellings := range map[time.Duration][]string{
		0:                       {"0s", "PT0S"},
		500 * time.Millisecond:  {"500ms", ".5s", "PT0.5S"},
		time.Hour:               {"1h", "60m", "3600s", " 1h ", "PT1H", "pt60m"},
		66 * time.Minute:        {"1.1h", "1h6m", "1h 6m"},
		9*24*time.Hour + 1e9:    {"1w2d1s", "P1W2DT1S"},
		time.Minute + 5_000_000: {"1m5ms"},
		api.MaxDuration:         {"36500d"},
	} {
		for _, text := range spellings {
			if got, err := api.ParseDuration(text); got != want || err != nil {
				t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
			}
		}
	}
	for text, word := range map[string]string{
		"90": "no unit", "-5s": "negative", "": "not a duration", "PT": "not a duration", "P1M": "not a duration", "1M": "not a duration",
		"5s1m": "not a duration", "1e3s": "not a duration", "soon": "not a duration", "0.5ms": "finer",
		"36501d": "100 years", "99999999999999999999999h": "100 years",
	} {
		_, err := api.ParseDuration(text)
		refuses(t, text, err, word)
	}
}

func TestFormattedDurationAndInstantReadBack(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0s", 90 * time.Minute: "1h30m", 48 * time.Hour: "2d", 1500 * time.Millisecond: "1.5s",
	} {
		if got := api.FormatDuration(d); got != want {
			t.Errorf("%v: got %s, want %s", d, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		ms := rapid.Int64Range(0, api.MaxDuration.Milliseconds()).Draw(t, "ms")
		d, at := time.Duration(ms)*time.Millisecond, time.UnixMilli(ms).In(time.FixedZone("", 5400))
		if got, err := api.ParseDuration(api.FormatDuration(d)); got != d || err != nil {
			t.Fatalf("%v reads back as %v, %v", d, got, err)
		}
		if got, err := api.ParseInstant(api.FormatInstant(at)); !got.Equal(at) || err != nil {
			t.Fatalf("%v reads back as %v, %v", at, got, err)
		}
	})
}

func TestInstantNeedsAZoneAndKeepsMilliseconds(t *testing.T) {
	for text, want := range map[string]string{
		"2030-01-31T18:00:00.000+0000":   "2030-01-31T18:00:00.000+0000",
		"2030-02-01T04:00:00+1000":       "2030-01-31T18:00:00.000+0000",
		"2030-01-31t18:00:00z":           "2030-01-31T18:00:00.000+0000",
		"2030-01-31T12:30:00.1239-05:30": "2030-01-31T18:00:00.123+0000",
	} {
		if got, err := api.ParseInstant(text); api.FormatInstant(got) != want || got.Nanosecond()%1e6 != 0 || err != nil {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "2030-01-31", "2030-01-31T18:00:00", "2030-02-30T00:00:00Z", "1893456000", api.Unlimited, "9999-12-31T23:00:00-02:00",
	} {
		_, err := api.ParseInstant(text)
		refuses(t, text, err, "time zone")
	}
}

func TestTimeoutSettingIsAnInstantATotalOrNoLimit(t *testing.T) {
	for _, c := range []struct {
		expiry  string
		seconds *float64
		at      time.Time
		total   time.Duration
		refusal string
	}{
		{expiry: "2030-01-01T00:00:00Z", at: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)},
		{expiry: "unlimited"},
		{seconds: new(1.001), total: 1001 * time.Millisecond},
		{refusal: "exactly one"},
		{expiry: api.Unlimited, seconds: new(1.0), refusal: "exactly one"},
		{expiry: "1970-01-01T00:00:00Z", refusal: "t.expiryTime"},
		{seconds: new(0.0), refusal: "t.totalSeconds"},
		{seconds: new(0.0004), refusal: "t.totalSeconds"},
		{seconds: new(math.NaN()), refusal: "t.totalSeconds"},
		{seconds: new(math.Inf(1)), refusal: "t.totalSeconds"},
	} {
		at, total, err := api.TimeoutSetting{Type: "lifetime", ExpiryTime: c.expiry, TotalSeconds: c.seconds}.Limit("t")
		if c.refusal != "" {
			refuses(t, c, err, c.refusal)
		} else if !at.Equal(c.at) || total != c.total || err != nil {
			t.Errorf("%+v: got %v, %v, %v", c, at, total, err)
		}
	}
	if _, limited := (api.Timeouts{}).Of(api.Lifetime).Expiry(); limited {
		t.Error("an absent timeout has an expiry")
	}
}
