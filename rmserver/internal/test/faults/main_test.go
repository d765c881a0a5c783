//go:build all

// Package faults runs whole clusters as real processes, and breaks them.
package faults

import (
	"fmt"
	"os"
	"testing"
)

// The test's binary is also the fault test's clients and ApplicationMasters.
func TestMain(m *testing.M) {
	roles := map[string]func(args []string) error{"as-client": runClient, "as-master": runMaster}
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := roles[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func testBinary(tb testing.TB) string {
	path, err := os.Executable()
	check(tb, err)
	return path
}
