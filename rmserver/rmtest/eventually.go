package rmtest

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// Eventually is [rig.Eventually] for tests outside rmserver, which cannot import that package.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	rig.Eventually(tb, what, done)
}
