package sim

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// timeoutModel restates the rule of one type of timeout, so that the checks do not
// depend on the code that they check.
type timeoutModel struct {
	name api.TimeoutType
	// start returns when the clock started, and 0 if the timeout does not apply now.
	start func(*record.App) int64
	// typicalMs is the limit that some submissions get. A lifetime is drawn separately.
	typicalMs int64
}

var timeoutModels = []timeoutModel{
	{name: api.Lifetime, start: func(a *record.App) int64 { return a.Submitted }},
	{name: api.QueueTime, typicalMs: 8 * second, start: func(a *record.App) int64 {
		if a.Attempts[0].Containers > 0 {
			return 0
		}
		return a.Submitted
	}},
	{name: api.RunTime, typicalMs: 5 * second, start: func(a *record.App) int64 { return a.Launched }},
}

// deadlineOf works out the first deadline that applies, and 0 if none does.
func deadlineOf(a *record.App) int64 {
	var all []int64
	for _, m := range timeoutModels {
		if start, limit := m.start(a), a.TimeoutMs(m.name); start != 0 && limit != 0 {
			all = append(all, start+limit)
		}
	}
	if len(all) == 0 {
		return 0
	}
	return slices.Min(all)
}

func isTimeout(endReason string) bool {
	return slices.ContainsFunc(timeoutModels, func(m timeoutModel) bool { return string(m.name) == endReason })
}

func (w *world) drawTimeouts(spec *record.Spec) {
	for _, m := range timeoutModels {
		if m.typicalMs != 0 {
			spec.SetTimeout(m.name, record.Limit{TotalMs: pick(w, 0, 0, 0, m.typicalMs)})
		}
	}
}

// drawTimeoutType draws the lifetime twice as often as each of the others.
func (w *world) drawTimeoutType() api.TimeoutType {
	names := []api.TimeoutType{api.Lifetime}
	for _, m := range timeoutModels {
		names = append(names, m.name)
	}
	return pick(w, names...)
}
