package queueconf

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// problems gathers what is wrong with a configuration. Reading goes on after an
// error, with a default in the value's place.
type problems struct {
	first error

	// collectAll asks for every error, in all.
	collectAll  bool
	all         []api.ConfWarning
	suggestions map[string]string // the nearest known name for each unknown one so far
}

func (p *problems) add(code api.Code, key, format string, args ...any) {
	if p.first == nil {
		p.first = api.Errorf(code, key, format, args...)
	}
	if p.collectAll {
		p.all = append(p.all, api.ConfWarning{Key: key, Message: fmt.Sprintf(format, args...)})
	}
}

// A reader reads the supported keys of one queue, or of the cluster, by name.
// Each method returns its fallback for a value that is absent, blank or refused.
type reader struct {
	path     string   // or [Global]
	names    []string // sorted
	values   map[string]string
	problems *problems
	warnings []api.ConfWarning
}

// newReader takes the supported ones among the names of a queue's keys, and warns of or refuses the others.
func newReader(props Properties, path string, names []string, found *problems) *reader {
	r := &reader{path: path, values: map[string]string{}, problems: found}
	known := queueKeys
	if path == Global {
		known = clusterKeys
	}
	slices.Sort(names)
	for _, name := range names {
		if found.first != nil && !found.collectAll {
			break // looking for the nearest name is too slow to do for every key
		}
		switch rule, ok := known.find(name); {
		case !ok && path == Global:
			checkUnknownClusterKey(r, name)
		case !ok:
			checkUnknownQueueKey(r, name)
		case rule != nil:
			rule.check(r, name, props.Get(path, name))
		default:
			r.names = append(r.names, name)
			r.values[name] = props.Get(path, name)
		}
	}
	return r
}

func (r *reader) invalid(name, format string, args ...any) {
	r.problems.add(api.CodeInvalid, Key(r.path, name), format, args...)
}

func (r *reader) unsupported(name, format string, args ...any) {
	r.problems.add(api.CodeUnsupported, Key(r.path, name), format, args...)
}

func (r *reader) warn(name, format string, args ...any) {
	r.warnings = append(r.warnings, api.ConfWarning{Key: Key(r.path, name), Message: fmt.Sprintf(format, args...)})
}

const noEffect = "has no effect: "

// ignore warns that name has no effect, and gives the reason.
func (r *reader) ignore(name, format string, args ...any) {
	r.warn(name, noEffect+format, args...)
}

// ignoreIfSet is ignore for a name that may be absent.
func (r *reader) ignoreIfSet(name, format string, args ...any) {
	if r.has(name) {
		r.ignore(name, format, args...)
	}
}

// has reports whether name is set, if only to a space.
func (r *reader) has(name string) bool { return r.values[name] != "" }

func (r *reader) text(name string) string { return strings.TrimSpace(r.values[name]) }

// matching yields each name that fits pattern, with the text that its * stands for.
func (r *reader) matching(pattern string) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for _, name := range r.names {
			if text, ok := matchPattern(pattern, name); ok && !yield(name, text) {
				return
			}
		}
	}
}

func (r *reader) boolean(name string, fallback bool) bool {
	text := r.text(name)
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "":
	default:
		r.invalid(name, "%q is not a switch; write true or false", text)
	}
	return fallback
}

func (r *reader) integer(name string, fallback, low, high int64) int64 {
	text := r.text(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < low || n > high {
		r.invalid(name, "%q is not allowed; give a whole number from %d to %d", text, low, high)
		return fallback
	}
	return n
}

func (r *reader) count(name string, fallback, low int) int {
	return int(r.integer(name, int64(fallback), int64(low), NoLimit))
}

func (r *reader) priority(name string, fallback int32) int32 {
	return int32(r.integer(name, int64(fallback), math.MinInt32, math.MaxInt32))
}

func (r *reader) millis(name string, fallback, low int64) time.Duration {
	return time.Duration(r.integer(name, fallback, low, math.MaxInt32)) * time.Millisecond
}

// number reads a value from 0 to high. want describes that range to the user.
func (r *reader) number(name string, fallback, high float64, want string) float64 {
	text := r.text(name)
	if text == "" {
		return fallback
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 && n <= high {
		return n
	}
	r.invalid(name, "%q is not allowed; give %s", text, want)
	return fallback
}

func (r *reader) fraction(name string, fallback float64) float64 {
	return r.number(name, fallback, 1, "a fraction from 0 to 1, such as 0.25 for 25%")
}
