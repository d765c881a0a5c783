package bench

import (
	"fmt"
	"testing"
	"time"
)

// waitTimeout bounds every wait for something that should come at once.
const waitTimeout = time.Minute

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func inMs(d time.Duration) float64 { return d.Seconds() * 1000 }

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", inMs(d)) }

func mib(bytes int) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }
