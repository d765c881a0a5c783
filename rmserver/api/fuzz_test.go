package api_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// fuzzRoundTrip holds that whatever is read is written as a text that reads the same.
func fuzzRoundTrip[T comparable](f *testing.F, parse func(string) (T, error), format func(T) string, sound func(T) bool, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := parse(text)
		if err != nil {
			return
		}
		if again, err := parse(format(value)); err != nil || again != value || !sound(value) {
			t.Errorf("%q is read as %v and written as %q, which is read as %v, %v", text, value, format(value), again, err)
		}
	})
}

func FuzzParseDuration(f *testing.F) {
	fuzzRoundTrip(f, api.ParseDuration, api.FormatDuration,
		func(d time.Duration) bool { return d >= 0 && d <= api.MaxDuration && d%time.Millisecond == 0 },
		"90s", "1h30m", "2w 1d", "1.5h", ".5s", "PT2M", "P1W2DT3H4M5.5S", "500ms", "36500d", "5")
}

func FuzzParseInstant(f *testing.F) {
	fuzzRoundTrip(f, api.ParseInstant, api.FormatInstant, func(at time.Time) bool { return at.Location() == time.UTC },
		"2030-01-31T18:00:00Z", "2030-01-31T18:00:00.123+0530", "9999-12-31t23:59:59.9999-01:00", "0000-01-01T00:00:00+0100")
}

func FuzzParseCapacity(f *testing.F) {
	valid := func(c api.Capacity) bool { return c.Memory.Value >= 0 && c.VCores.Value >= 0 }
	fuzzRoundTrip(f, api.ParseCapacity, api.Capacity.ConfValue, valid,
		"40", "33.33%", "3w", "[memory=4Gi, vcores=4]", "[memory=50%,vcores=2w]", "[vcores=1]")
}

func FuzzParseID(f *testing.F) {
	parse := func(text string) (fmt.Stringer, error) {
		if id, err := api.ParseAppID(text); err == nil {
			return id, nil
		}
		if id, err := api.ParseAttemptID(text); err == nil {
			return id, nil
		}
		return api.ParseContainerID(text)
	}
	fuzzRoundTrip(f, parse, fmt.Stringer.String, func(fmt.Stringer) bool { return true },
		"application_1767225600000_0042", "appattempt_1_2_000003", "container_e17_1767225600000_0042_01_000001")
}
