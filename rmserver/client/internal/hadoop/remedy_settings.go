package hadoop

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// raiseLimit advises values for all the settings that make up the limit in the way.
func (a advisor) raiseLimit() []api.Remedy {
	var settings []api.Setting
	switch {
	case a.Reason == api.ReasonMaxParallelApps:
		settings = a.parallelLimits()
	case a.Reason == api.ReasonAMLimit:
		settings = a.amLimits()
	case a.Reason == api.ReasonQueueMaxCapacity:
		settings = a.maximums()
	case a.Reason == api.ReasonUserLimit:
		settings = a.userLimits()
	case a.Reason == api.ReasonNoMatchingLabel && a.Setting != "":
		settings = a.labelAccess()
	}
	if len(settings) == 0 {
		return nil
	}
	return []api.Remedy{{Kind: api.RemedySet, Settings: settings}}
}

// parallelLimits has room for every application up to this one, in each queue that lacks it, or else for its user.
func (a advisor) parallelLimits() (settings []api.Setting) {
	needed := func(counts func(appReport) bool) int64 {
		return a.count(func(other appReport) bool {
			return counts(other) && (!isHeldByMaxParallelApps(other) || other.parsedID().Compare(a.app.parsedID()) <= 0)
		})
	}
	for at := a.leaf; at.parent != nil && at.MaxParallelApps != nil; at = at.parent {
		if n := needed(func(other appReport) bool { return queueconf.IsWithin(other.Queue, at.path) }); n > *at.MaxParallelApps {
			settings = append(settings, api.Setting{Key: at.key(queueconf.KeyMaxParallelApps), Value: strconv.FormatInt(n, 10)})
		}
	}
	if settings == nil && a.leaf.MaxParallelApps != nil {
		n := needed(func(other appReport) bool { return other.User == a.app.User })
		settings = append(settings, api.Setting{Key: a.Setting, Value: strconv.FormatInt(n, 10)})
	}
	return settings
}

// totalMB is the memory of the nodes that the application could use.
func (a advisor) totalMB() (mb int64) {
	for _, n := range a.nodes {
		mb += n.Total.MemoryMB
	}
	return mb
}

// amLimits raises the queue's AM limit, which is a fraction of what the queue could grow to, and
// the user's, which is that fraction of the guarantee, times the user limit factor and the user's part.
func (a advisor) amLimits() (settings []api.Setting) {
	label := a.ask.Label
	share := a.leaf.share(label)
	waitsForAM := func(other appReport) bool { return other.Queue == a.Queue && other.RunningContainers <= 0 }
	// What AMs hold includes those that are activated and wait for a node.
	needed := float64(share.amUsedMB + a.demand(waitsForAM).MemoryMB)

	var free int64
	for _, n := range a.nodes {
		free += n.Available.MemoryMB
	}
	for at := a.leaf; at.parent != nil; at = at.parent {
		free = min(free, at.share(label).maximumMB-at.share(label).usedMB)
	}
	base, fraction := float64(max(share.guaranteeMB, share.usedMB+free)), share.amPercent/100
	switch {
	case needed > base || share.guaranteeMB == 0:
		return nil
	case needed > base*fraction:
		fraction = min(math.Floor(100*needed/base)+1, 100) / 100
		value := strconv.FormatFloat(fraction, 'f', -1, 64)
		settings = append(settings, api.Setting{Key: a.leaf.key(queueconf.ForLabel(label, queueconf.KeyAMPercent)), Value: value})
	}

	user := a.leaf.user(a.app.User)
	ofUser := a.demand(func(other appReport) bool { return waitsForAM(other) && other.User == a.app.User })
	part := min(max(a.leaf.MinUserLimitPercent/100, 1/float64(max(len(a.leaf.Users.User), 1)))*min(user.Weight, 1), 1)
	factor := float64(user.share(label).amUsedMB+ofUser.MemoryMB) / (float64(share.guaranteeMB) * fraction * part)
	if a.leaf.UserLimitFactor < 0 && factor > 1 { // a number must not limit what -1 allows
		factor = max(factor, float64(share.maximumMB)/float64(share.guaranteeMB))
	}
	if factor > math.Abs(a.leaf.UserLimitFactor) && !math.IsInf(factor, 0) {
		settings = append(settings, api.Setting{Key: a.leaf.key(queueconf.KeyUserLimitFactor), Value: atLeast(factor)})
	}
	return settings
}

// maximums raises the memory of each maximum that is too low, from the top down, since a percentage is of the parent's.
func (a advisor) maximums() (settings []api.Setting) {
	var path []*queueInfo
	for at := a.leaf; at.parent != nil; at = at.parent {
		path = append(path, at)
	}
	name, ofParent := queueconf.ForLabel(a.ask.Label, queueconf.KeyMaxCapacity), float64(a.totalMB())
	for _, at := range slices.Backward(path) {
		share := at.share(a.ask.Label)
		maximum, known := a.maximumOf(at, name)
		if !known {
			return nil
		}
		needed := float64(share.usedMB + a.demand(func(other appReport) bool { return queueconf.IsWithin(other.Queue, at.path) }).MemoryMB)
		amount := maximum.Memory
		switch {
		case amount.Mode == api.Absolute:
			amount.Value = max(amount.Value, min(needed, ofParent))
			ofParent = min(amount.Value, ofParent)
		case needed > float64(share.maximumMB):
			amount.Value = max(amount.Value, min(math.Floor(100*needed/ofParent)+1, 100))
			fallthrough
		default:
			ofParent *= amount.Value / 100
		}
		if amount != maximum.Memory {
			settings = append(settings, api.Setting{Key: at.key(name), Value: queueconf.MaximumWith(maximum, api.ResourceMemory, amount)})
		}
	}
	return settings
}

// maximumOf returns a queue's maximum as it is configured. The report on the queue has it only if it is a percentage.
func (a advisor) maximumOf(q *queueInfo, name string) (api.Capacity, bool) {
	text := a.props.Get(q.path, name)
	switch {
	case a.props == nil && q.Absolute:
		return api.Capacity{}, false
	case a.props == nil:
		text = strconv.FormatFloat(q.share(a.ask.Label).maxPercent, 'f', -1, 32)
	case text == "":
		text = "100"
	}
	maximum, err := queueconf.ParseMaximum(text)
	return maximum, err == nil
}

// userLimits raises the user's limit to what they hold once their earlier requests are met, since a user is served up to and at
// the limit. That is the lesser of the guarantee times the factor, and the user's percentage of the queue, times their weight.
func (a advisor) userLimits() (settings []api.Setting) {
	share, user := a.leaf.share(a.ask.Label), a.leaf.user(a.app.User)
	earlier := a.demand(func(other appReport) bool { return other.Queue == a.Queue && other.User == a.app.User }).MemoryMB - a.ask.Size.MemoryMB
	needed := float64(user.share(a.ask.Label).usedMB+earlier) / max(user.Weight, 1)
	if user.Weight < 1 {
		settings = append(settings, api.Setting{Key: a.leaf.key("user-settings." + a.app.User + ".weight"), Value: "1"})
	}
	guarantee := float64(max(share.guaranteeMB, a.unit, 1))
	if factor := a.leaf.UserLimitFactor; factor >= 0 && needed > guarantee*factor {
		settings = append(settings, api.Setting{Key: a.leaf.key(queueconf.KeyUserLimitFactor), Value: atLeast(needed / guarantee)})
	}
	percent := min(math.Floor(100*needed/max(guarantee, float64(share.usedMB+earlier)))+1, 100)
	if len(a.leaf.Users.User) > 1 && percent > a.leaf.MinUserLimitPercent {
		value := strconv.FormatFloat(percent, 'f', -1, 64)
		settings = append(settings, api.Setting{Key: a.leaf.key(queueconf.KeyMinUserLimitPercent), Value: value})
	}
	return settings
}

// labelAccess adds the label to each queue, from the leaf up, that may not use it.
func (a advisor) labelAccess() (settings []api.Setting) {
	for at := a.leaf; at.parent != nil; at = at.parent {
		if !slices.Contains(at.Labels, a.ask.Label) && !slices.Contains(at.Labels, "*") {
			labels := strings.Join(slices.Concat(at.Labels, []string{a.ask.Label}), ",")
			settings = append(settings, api.Setting{Key: at.key(queueconf.KeyLabels), Value: labels})
		}
	}
	return settings
}
