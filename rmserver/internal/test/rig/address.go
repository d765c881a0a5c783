package rig

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
)

// FreeAddress returns a loopback address that is still free when a process that was killed comes back.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	address, err := freeport.Address()
	if err != nil {
		tb.Fatal(err)
	}
	return address
}
