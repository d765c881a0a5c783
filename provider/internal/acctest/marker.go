package acctest

import (
	"fmt"
	"os"
	"path/filepath"
)

// Marker is a file through which a test and a command signal to each other.
type Marker struct {
	h    *Harness
	Path string
}

// NewMarker returns a marker without a mark.
func (h *Harness) NewMarker() Marker { return Marker{h, filepath.Join(h.T.TempDir(), "marker")} }

// Add is a command that leaves one more mark.
func (m Marker) Add() string { return fmt.Sprintf("echo >> '%s'", m.Path) }

// Await is a command that waits for the first mark, for ten minutes at most.
func (m Marker) Await() string {
	return fmt.Sprintf("i=0; until [ -e '%s' ] || [ $((i += 1)) -gt 6000 ]; do sleep 0.1; done", m.Path)
}

// Set leaves a mark from the test.
func (m Marker) Set() { m.h.Must(os.WriteFile(m.Path, []byte("\n"), 0o600)) }

// Count returns the number of marks.
func (m Marker) Count() int {
	data, _ := os.ReadFile(m.Path) // no file is no mark
	return len(data)
}

// Expect checks the number of marks. what says what they count, as in "the job ran".
func (m Marker) Expect(what string, want int) {
	m.h.T.Helper()
	if got := m.Count(); got != want {
		m.h.T.Errorf("%s %d times, want %d", what, got, want)
	}
}
