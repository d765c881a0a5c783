package queueconf

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// findings gathers what is wrong with a configuration. Reading goes on after an
// error, with a default in the value's place.
type findings struct {
	err error // the first

	// thorough asks for every error, in refusals.
	thorough bool
	refusals []api.ConfWarning
	nearest  map[string]string // the known name for each unknown one so far
}

func (f *findings) refuse(code api.Code, key, format string, args ...any) {
	if f.err == nil {
		f.err = api.Errorf(code, key, format, args...)
	}
	if f.thorough {
		f.refusals = append(f.refusals, api.ConfWarning{Key: key, Message: fmt.Sprintf(format, args...)})
	}
}

// A section reads the honoured keys of one queue, or of the cluster, by name.
// Each reader returns its fallback for a value that is absent, blank or refused.
type section struct {
	found    *findings
	prefix   string         // makes a full key of a name
	settings []api.Property // in the order of their names
	values   map[string]string
	warnings []api.ConfWarning
}

func (s *section) add(name, value string) {
	if s.values == nil {
		s.values = map[string]string{}
	}
	s.settings, s.values[name] = append(s.settings, api.Property{Name: name, Value: value}), value
}

func (s *section) invalid(name, format string, args ...any) {
	s.found.refuse(api.CodeInvalid, s.prefix+name, format, args...)
}

func (s *section) unsupported(name, format string, args ...any) {
	s.found.refuse(api.CodeUnsupported, s.prefix+name, format, args...)
}

func (s *section) warn(name, format string, args ...any) {
	s.warnings = append(s.warnings, api.ConfWarning{Key: s.prefix + name, Message: fmt.Sprintf(format, args...)})
}

// ignore warns that name has no effect, and gives the reason.
func (s *section) ignore(name, format string, args ...any) {
	s.warn(name, "has no effect: "+format, args...)
}

// dead is ignore for an honoured name, which may not be set at all.
func (s *section) dead(name, format string, args ...any) {
	if s.has(name) {
		s.ignore(name, format, args...)
	}
}

// has reports whether name is set, if only to a space.
func (s *section) has(name string) bool { return s.values[name] != "" }

func (s *section) text(name string) string { return strings.TrimSpace(s.values[name]) }

// matching yields each name that fits pattern, with the text that its * stands for.
func (s *section) matching(pattern string) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for _, setting := range s.settings {
			if text, ok := match(pattern, setting.Name); ok && !yield(setting.Name, text) {
				return
			}
		}
	}
}

func (s *section) flag(name string, fallback bool) bool {
	text := s.text(name)
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "":
	default:
		s.invalid(name, "%q is not a switch; write true or false", text)
	}
	return fallback
}

func (s *section) whole(name string, fallback, low, high int64) int64 {
	text := s.text(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < low || n > high {
		s.invalid(name, "%q is not allowed; give a whole number from %d to %d", text, low, high)
		return fallback
	}
	return n
}

func (s *section) count(name string, fallback, low int) int {
	return int(s.whole(name, int64(fallback), int64(low), NoLimit))
}

func (s *section) priority(name string, fallback int32) int32 {
	return int32(s.whole(name, int64(fallback), math.MinInt32, math.MaxInt32))
}

func (s *section) millis(name string, fallback, low int64) time.Duration {
	return time.Duration(s.whole(name, fallback, low, math.MaxInt32)) * time.Millisecond
}

// number reads a value from 0 to high. want describes that range to the user.
func (s *section) number(name string, fallback, high float64, want string) float64 {
	text := s.text(name)
	if text == "" {
		return fallback
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 && n <= high {
		return n
	}
	s.invalid(name, "%q is not allowed; give %s", text, want)
	return fallback
}

func (s *section) fraction(name string, fallback float64) float64 {
	return s.number(name, fallback, 1, "a fraction from 0 to 1, such as 0.25 for 25%")
}

// minusOne reports whether name holds -1, Hadoop's way to say "none".
func (s *section) minusOne(name string) bool { return sameValue(s.text(name), "-1") }

// sameValue reports whether two values are equal as words or as numbers.
func sameValue(a, b string) bool {
	if a == "" || b == "" {
		return a == b
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return strings.EqualFold(a, b) || errX == nil && errY == nil && x == y
}

// splitList reads a list with commas, without its padding and empty items.
func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
