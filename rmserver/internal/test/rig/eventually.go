package rig

import (
	"context"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// Eventually waits until done reports true. It fails the test after a time that even a loaded
// machine does not need. what completes the sentence "gave up waiting until".
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	// The test's own context has ended by the time that its cleanups wait for something.
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	for range (retry.Backoff{Min: 2 * time.Millisecond, Max: 100 * time.Millisecond}).Attempts(ctx) {
		if done() {
			return
		}
	}
	tb.Fatalf("gave up waiting until %s", what)
}
