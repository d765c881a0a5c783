// Package timeout holds the types of timeouts that can end an application (YARN-3813).
//
// Every timeout is a duration that counts from the start of its type's clock. An
// application ends at the earliest deadline among those that apply. Times are
// milliseconds since the epoch.
//
// To add a type, give it a row in [Types] and a stored field in [record.Timeouts].
// The rest of the server loops over the table.
package timeout

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Type is one type of timeout.
type Type struct {
	// Name is also the end reason of an application that exceeds the timeout.
	Name api.TimeoutType
	// Key names the timeout in logs.
	Key string
	// Phrase completes the sentence "The application exceeded ...".
	Phrase string

	// start returns when the clock started, and whether the timeout applies now.
	start func(*record.App) (at int64, applies bool)
}

// Types lists every type. Of two equal deadlines, the earlier row gives the end reason.
var Types = []Type{
	{
		Name: api.Lifetime, Key: "lifetime",
		Phrase: "the lifetime period", // Hadoop's clients search the diagnostics for these words
		start:  func(a *record.App) (int64, bool) { return a.Submitted, true },
	},
	{
		Name: api.QueueTime, Key: "queue_timeout", Phrase: "its queue timeout",
		start: func(a *record.App) (int64, bool) { return a.Submitted, !a.HasHadContainer() },
	},
	{
		Name: api.RunTime, Key: "run_timeout", Phrase: "its run timeout",
		start: func(a *record.App) (int64, bool) { return a.Launched, a.Launched != 0 },
	},
}

// Named returns the type of a name that [api.ParseTimeoutType] has accepted.
func Named(name api.TimeoutType) Type {
	return Types[slices.IndexFunc(Types, func(t Type) bool { return t.Name == name })]
}

// Deadline returns when an application exceeds this timeout, and 0 if it is not set or does not apply now.
func (t Type) Deadline(a *record.App) int64 {
	limitMs := a.TimeoutMs(t.Name)
	if limitMs == 0 {
		return 0
	}
	start, applies := t.start(a)
	if !applies {
		return 0
	}
	return start + limitMs
}

// Earliest returns an application's first deadline and its type. Without one it returns 0 and the lifetime.
func Earliest(a *record.App) (int64, Type) {
	earliest, typ := int64(0), Types[0]
	for _, t := range Types {
		if at := t.Deadline(a); at != 0 && (earliest == 0 || at < earliest) {
			earliest, typ = at, t
		}
	}
	return earliest, typ
}
