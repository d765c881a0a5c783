package scheduler

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// raiseLimits advises the lowest value at which the setting in the way stops being so. If another
// is in the way then, it goes on with that one, as long as this leads to a start.
func (a *Advisor) raiseLimits() (best []api.Remedy) {
	const maxLimits = 8
	var settings []api.Setting
	var raised []Finding
	obstacle := a.Finding
	for range maxLimits {
		values := obstacle.higherValues()
		tryStep := func(step int) outcome {
			return a.try(func(t *trial) bool { return t.configure(replaceSettings(settings, values.at(step))) })
		}
		// Two limits can take turns, once for each application ahead. So one that comes back is lifted altogether.
		isBack := slices.ContainsFunc(raised, obstacle.hasLimitOf)
		raised = append(raised, obstacle)
		step := sort.Search(values.count, func(step int) bool {
			if isBack {
				return step == values.count-1
			}
			o := tryStep(step)
			hasOtherObstacle := o.next.Reason != "" && !o.next.hasLimitOf(obstacle)
			return o.started || o.inconclusive || hasOtherObstacle
		})
		if step == values.count {
			break
		}
		o := tryStep(step)
		settings = replaceSettings(settings, values.at(step))
		if best == nil || o.started {
			best = a.ifItHelps(api.Remedy{Kind: api.RemedySet, Settings: settings}, o)
		}
		// A locality delay ends by itself, and is no reason to change every application's.
		if o.next.Reason == "" || o.next.lacksNode() {
			break
		}
		obstacle = o.next
	}
	return best
}

// hasLimitOf reports whether two findings blame the same setting and, for a maximum, the same resource.
func (f Finding) hasLimitOf(other Finding) bool {
	return f.setting() == other.setting() && (!f.blamesMaximum() || f.v.short.Resource == other.v.short.Resource)
}

// replaceSettings returns settings with changes, which replace those of the same key.
func replaceSettings(settings, changes []api.Setting) []api.Setting {
	settings = slices.Clone(settings)
	for _, change := range changes {
		if i := slices.IndexFunc(settings, func(s api.Setting) bool { return s.Key == change.Key }); i >= 0 {
			settings[i] = change
		} else {
			settings = append(settings, change)
		}
	}
	return settings
}

// settingValues is count values for a setting, each more generous than the one before.
type settingValues struct {
	count int
	at    func(step int) []api.Setting
	only  bool // no other value would do, and this one need not be a higher number
}

// SettingAdvice says in a sentence what to do about the setting in the way, or returns "". Unlike
// an [Advisor] it tries nothing, so it does not say how high a limit must be.
func (f Finding) SettingAdvice() string {
	switch values := f.higherValues(); {
	case values.count == 0:
		return ""
	case values.only:
		return "Change " + f.setting() + "."
	default:
		return "Raise " + f.setting() + "."
	}
}

// higherValues returns those above the value of the finding's setting. There are none if it has no setting.
func (f Finding) higherValues() settingValues {
	key, sh, leaf := f.setting(), f.ask.share, f.ask.app.queue.conf
	switch {
	case key == "":
		return settingValues{}
	case f.v.reason == api.ReasonCannotAccessNode:
		return onlyValue(f.labelAccess()...)
	case f.Reason == api.ReasonLocalityDelay:
		return onlyValue(api.Setting{Key: key, Value: "-1"})
	case f.Reason == api.ReasonMaxParallelApps:
		l := f.v.parallelLimit
		return numbers(key, float64(max(l.max, l.admitted)), float64(max(l.max, l.admitted)+f.s.apps.len()), 1)
	case f.blamesMaximum():
		return f.higherMaximums(key)
	case f.v.setting == byAMPercent:
		return numbers(key, sh.conf.AMFraction, 1, 100)
	case f.v.setting == byMinUserLimitPercent:
		return numbers(key, leaf.MinUserLimitPercent, 100, 1)
	case f.v.setting == byUserWeight:
		return numbers(key, leaf.UserWeights[f.ask.app.user], 1, 100)
	case sh.guaranteedFraction == 0: // no multiple of the guarantee would do
		return onlyValue(api.Setting{Key: key, Value: "-1"})
	default:
		const maxFactor = 1e6
		// With this factor, even the part of it that one user's AMs may hold is the whole partition.
		ample := math.Ceil(float64(max(sh.users.requesting, 1)) / sh.guaranteedFraction)
		return numbers(key, leaf.UserLimitFactor, min(ample+1, maxFactor), 10)
	}
}

func onlyValue(settings ...api.Setting) settingValues {
	return settingValues{count: 1, at: func(int) []api.Setting { return settings }, only: true}
}

// numbers returns the values above from and up to limit, in steps of 1/perUnit.
func numbers(key string, from, limit, perUnit float64) settingValues {
	first := resource.Floor(from*perUnit) + 1
	return settingValues{
		count: int(max(resource.Floor(limit*perUnit)-first+1, 0)),
		at: func(step int) []api.Setting {
			return []api.Setting{{Key: key, Value: strconv.FormatFloat(float64(first+int64(step))/perUnit, 'f', -1, 64)}}
		},
	}
}

// higherMaximums raises only the resource that is short, in the unit that it has. One percentage for all resources stays one.
func (f Finding) higherMaximums(key string) settingValues {
	at, short := f.v.at, resource.Memory
	for t := range resource.NumTypes {
		if t.Name() == f.v.short.Resource {
			short = t
		}
	}
	amount := short.In(at.conf.Maximum)
	unit, limit := int64(1), int64(100)
	if amount.Mode == api.Absolute {
		unit, limit = f.s.minAllocation[short], at.parent.maximum[short]
	}
	first := resource.Floor(amount.Value)/unit + 1
	return settingValues{
		count: int(max((limit+unit-1)/unit-first+1, 0)),
		at: func(step int) []api.Setting {
			raised := api.Amount{Mode: amount.Mode, Value: float64((first + int64(step)) * unit)}
			return []api.Setting{{Key: key, Value: queueconf.MaximumWith(at.conf.Maximum, f.v.short.Resource, raised)}}
		},
	}
}

// labelAccess adds the ask's label to each list, from its leaf up, that leaves it out.
func (f Finding) labelAccess() (settings []api.Setting) {
	label := f.ask.spec.Label
	for q := f.ask.app.queue; !q.conf.CanUse(label); q = q.parent {
		key := q.conf.Key(queueconf.KeyLabels)
		if _, own := f.s.conf.Properties[key]; own {
			settings = append(settings, api.Setting{Key: key, Value: strings.Join(slices.Concat(q.conf.Labels, []string{label}), ",")})
		}
	}
	return settings
}

// enablePreemption advises preemption only if it would stop containers, and the application would get their place.
func (a *Advisor) enablePreemption() []api.Remedy {
	if a.s.conf.Preemption.Enabled || a.Reason != api.ReasonClusterFull {
		return nil
	}
	r := api.Remedy{
		Kind: api.RemedySet, Settings: []api.Setting{{Key: queueconf.KeyPreemption, Value: "true"}}, Starts: true,
		Text: "Set " + queueconf.KeyPreemption + " to true, which stops containers of queues that hold more than their share. " +
			"A preempted instance runs again from the start; to prevent that, first set disable_preemption to true on its queue.",
	}
	// It must work however the nodes and the victims' AMs behave.
	for _, how := range reportings {
		for _, amsAskAgain := range []bool{false, true} {
			o := a.try(func(t *trial) bool { return t.configure(r.Settings) && t.runPreemption(how, amsAskAgain) })
			if !o.started {
				return nil
			}
		}
	}
	return []api.Remedy{r}
}
