package retry

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

func TestAttemptsSlowDownAndEndWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 400*ms)
		defer cancel()
		start := time.Now()
		var times []time.Duration
		for range (Backoff{Min: 40 * ms, Max: 101 * ms}).Attempts(ctx) {
			times = append(times, time.Since(start))
		}
		if want := []time.Duration{0, 40 * ms, 100 * ms, 190 * ms, 291 * ms, 392 * ms}; !slices.Equal(times, want) {
			t.Errorf("attempts at %v, want %v", times, want)
		}
		if took := time.Since(start); took != 400*ms {
			t.Errorf("the loop ended after %v, not with its context", took)
		}
	})
}

func TestJitterSpreadsPausesOverTheirUpperHalf(t *testing.T) {
	b := Backoff{Min: ms, Max: 70 * ms, Jitter: true}
	var pauses []time.Duration
	for attempt := 20; attempt < 5000; attempt++ { // far enough for the growth to overflow
		pauses = append(pauses, b.Pause(attempt))
	}
	shortest, longest := slices.Min(pauses), slices.Max(pauses)
	if shortest < 35*ms || shortest > 40*ms || longest < 65*ms || longest > 70*ms {
		t.Errorf("pauses run from %v to %v, want about 35ms to 70ms", shortest, longest)
	}
}

func TestUntilReturnsWhatEndedIt(t *testing.T) {
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		timeout   time.Duration
		third     bool
		thirdErr  error
		wantCalls int
		wantErr   error
	}{
		"done":                 {time.Second, true, nil, 3, nil},
		"failed":               {time.Second, false, broken, 3, broken},
		"timed out":            {45 * ms, false, nil, 5, context.DeadlineExceeded},
		"timed out beforehand": {0, false, nil, 1, context.DeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			calls := 0
			err := Every(10*ms).Until(ctx, func() (bool, error) {
				calls++
				if calls == 3 {
					return c.third, c.thirdErr
				}
				return false, nil
			})
			if calls != c.wantCalls || !errors.Is(err, c.wantErr) {
				t.Errorf("%s: %d calls and %v, want %d and %v", name, calls, err, c.wantCalls, c.wantErr)
			}
		})
	}
}
