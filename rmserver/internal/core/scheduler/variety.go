package scheduler

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// A pass tries each class of requests in a leaf, and each label has a copy of the queue tree. So all
// users pay for the variety of what one of them waits for. This file bounds it, except for administrators.

const (
	// MaxWaitingSizes bounds the container sizes that a user waits for. A size counts once for each label.
	MaxWaitingSizes = 1000
	// MaxWaitingLabels is how many labels a user may wait for before each further one must be on a node.
	MaxWaitingLabels = 100
	// MaxHoldingOut bounds a user's asks that hold out for the locations that they name. Further ones take any node.
	MaxHoldingOut = 1000
	// MaxStrictAsks bounds a user's strict asks.
	MaxStrictAsks = 1000
	// locationsPerAsk makes an ask that names many locations count as several against [MaxHoldingOut].
	locationsPerAsk = 10
)

// variety counts one user's asks.
type variety struct {
	bySize     map[labelledSize]int
	byLabel    map[string]int
	holdingOut int
	strict     int
}

type labelledSize struct {
	label string
	size  resource.Vector
}

// countAsk adds an ask to its user's variety or, with a sign of -1, takes it off.
func (s *Scheduler) countAsk(ask *Ask, sign int) {
	if ask.app.admin {
		return
	}
	v := s.variety[ask.app.user]
	if v == nil {
		v = &variety{bySize: map[labelledSize]int{}, byLabel: map[string]int{}}
		s.variety[ask.app.user] = v
	}
	addCount(v.bySize, labelledSize{ask.spec.Label, ask.spec.Size}, sign)
	addCount(v.byLabel, ask.spec.Label, sign)
	if ask.spec.Strict {
		v.strict += sign
	}
	if len(v.bySize) == 0 {
		delete(s.variety, ask.app.user)
	}
}

// addCount keeps no entry for a count of 0.
func addCount[K comparable](counts map[K]int, key K, n int) {
	counts[key] += n
	if counts[key] == 0 {
		delete(counts, key)
	}
}

// CheckVariety refuses asks that would make a user wait for too many different sizes, labels or places.
func (s *Scheduler) CheckVariety(user string, asks ...AskSpec) error {
	var held variety
	if v := s.variety[user]; v != nil {
		held = *v
	}
	newSizes, newLabels := map[labelledSize]bool{}, map[string]bool{}
	for _, ask := range asks {
		if ask.Strict {
			held.strict++
			if held.strict > MaxStrictAsks {
				return refusal.Errorf(api.CodeOverBudget, refusal.None,
					"user %s would wait under more than %d asks that do not relax their locality; name several hosts in one ask",
					user, MaxStrictAsks)
			}
		}
		if key := (labelledSize{ask.Label, ask.Size}); held.bySize[key] == 0 {
			newSizes[key] = true
			if len(held.bySize)+len(newSizes) > MaxWaitingSizes {
				return refusal.Errorf(api.CodeOverBudget, refusal.None,
					"user %s would wait for containers of more than %d different sizes; round the sizes to fewer, or wait until some have started",
					user, MaxWaitingSizes)
			}
		}
		if ask.Label != "" && held.byLabel[ask.Label] == 0 && !s.hasNodes(ask.Label) {
			newLabels[ask.Label] = true
			if held.labels()+len(newLabels) > MaxWaitingLabels {
				return refusal.Errorf(api.CodeOverBudget, refusal.None,
					"user %s would wait for more than %d different labels, and no node has %q; start such a node, or kill applications that wait",
					user, MaxWaitingLabels, ask.Label)
			}
		}
	}
	return nil
}

func (v *variety) labels() int {
	if v.byLabel[""] > 0 {
		return len(v.byLabel) - 1
	}
	return len(v.byLabel)
}

// mayHoldOut reports whether an ask that names locations is within [MaxHoldingOut].
func (s *Scheduler) mayHoldOut(ask *Ask) bool {
	return ask.app.admin || ask.holdsOut || s.variety[ask.app.user].holdingOut < MaxHoldingOut
}

// setHoldsOut says whether an ask counts against [MaxHoldingOut].
func (s *Scheduler) setHoldsOut(ask *Ask, holdsOut bool) {
	if ask.app.admin || ask.holdsOut == holdsOut {
		return
	}
	ask.holdsOut = holdsOut
	weight := 1 + (len(ask.spec.Locality.Nodes)+len(ask.spec.Locality.Racks))/locationsPerAsk
	if !holdsOut {
		weight = -weight
	}
	s.variety[ask.app.user].holdingOut += weight
}
