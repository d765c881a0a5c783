package flowcontrol

import (
	"log/slog"
	"sync"
	"time"
)

// LogLinesPerMinute is what a [LogLimit] allows each key.
const LogLinesPerMinute = 100

// LogLimit keeps callers from filling the log with lines that cost them nothing, such as
// those about refused requests. Its keys must be few. The zero value is ready to use.
type LogLimit[Key comparable] struct {
	mu      sync.Mutex
	windows map[Key]logWindow
}

type logWindow struct {
	start            time.Time
	written, omitted int
}

// Allow reports whether a line may be written. If so, add omitted to it. That is empty, and
// so not shown, unless lines have been left out since the last.
func (l *LogLimit[Key]) Allow(key Key, now time.Time) (omitted slog.Attr, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := l.windows[key]
	if now.Sub(w.start) >= time.Minute {
		if w.omitted > 0 {
			omitted = slog.Int("earlier_lines_omitted", w.omitted)
		}
		w = logWindow{start: now}
	}
	ok = w.written < LogLinesPerMinute
	if ok {
		w.written++
	} else {
		w.omitted++
	}
	if l.windows == nil {
		l.windows = map[Key]logWindow{}
	}
	l.windows[key] = w
	return omitted, ok
}
