package queueconf

import (
	"maps"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// queueDefaults is what the cluster's keys give to every queue.
type queueDefaults struct {
	minUserLimitPercent, userLimitFactor float64
	amFraction                           float64
	maxParallelApps                      int
	smallest, largest                    api.Size // container
}

func readQueueDefaults(s *section, smallest api.Size) queueDefaults {
	return queueDefaults{
		minUserLimitPercent: readMinUserLimit(s, global+KeyMinUserLimitPercent, 100),
		userLimitFactor:     readUserLimitFactor(s, global+KeyUserLimitFactor, -1),
		amFraction:          s.fraction(global+KeyAMPercent, 0.1),
		maxParallelApps:     s.count(global+KeyMaxParallelApps, NoLimit, 0),
		smallest:            smallest,
		largest:             readClusterMaximum(s, smallest),
	}
}

// leafOnly are the keys that a parent neither uses nor hands down.
var leafOnly = []string{KeyMinUserLimitPercent, KeyUserLimitFactor, KeyAMPercent, KeyMaxApplications, keyDefaultPriority}

const notInherited = "%s is a parent, and its children do not inherit this; set it on the leaves"

// read gives q new settings. Its parent, nil for root, has been read.
func (q *Queue) read(s *section, parent *Queue, d queueDefaults) {
	q.Settings = &Settings{path: q.Path}
	if parent != nil {
		q.above = parent.Settings
	} else {
		parent = &Queue{Settings: &Settings{Labels: []string{anyLabel}, MaxAllocation: d.largest}}
	}
	q.readState(s, parent)
	q.readOrdering(s, parent)
	q.readLabels(s, parent)
	q.readShares(s, d.amFraction)
	q.readUserLimits(s, parent, d)
	q.readMaxAllocation(s, parent, d)
	q.readLifetimes(s, parent)
	q.readACLs(s)
	q.DefaultPriority = s.priority(keyDefaultPriority, 0)
	q.MaxApplications = s.count(KeyMaxApplications, -1, -1)
	q.MaxParallelApps = s.count(KeyMaxParallelApps, d.maxParallelApps, 0)
	q.PreemptionDisabled = s.flag(keyNoPreemption, parent.PreemptionDisabled)

	if !q.IsLeaf() {
		for _, name := range leafOnly {
			s.dead(name, notInherited, q.Path)
		}
	}
}

func (q *Queue) readState(s *section, parent *Queue) {
	q.Stopped = parent.Stopped
	switch text := s.text(keyState); {
	case isStop(text):
		q.Stopped = true
	case text != "" && !strings.EqualFold(text, "RUNNING"):
		s.invalid(keyState, "%q cannot be set; write RUNNING or STOPPED (a stopped queue drains by itself)", text)
	case parent.Stopped:
		s.dead(keyState, "the queue is stopped for as long as %s is", parent.Path)
	}
}

func isStop(state string) bool { return strings.EqualFold(strings.TrimSpace(state), "STOPPED") }

func (q *Queue) readOrdering(s *section, parent *Queue) {
	q.ByPriority = parent.ByPriority && !q.IsLeaf()
	switch policy := strings.ToLower(s.text(keyOrdering)); policy {
	case "":
	case "fifo", "fair":
		if q.IsLeaf() {
			q.Fair = policy == "fair"
		} else {
			s.dead(keyOrdering, "%s orders applications, and %s is a parent; a parent takes utilization or priority-utilization", policy, q.Path)
		}
	case "utilization", "priority-utilization":
		if q.IsLeaf() {
			s.dead(keyOrdering, "%s orders queues, and %s is a leaf; a leaf takes fifo or fair", policy, q.Path)
		} else {
			q.ByPriority = policy == "priority-utilization"
		}
	default:
		refuse := s.invalid
		if policy == "fifo-with-partitions" || policy == "fifo-for-pending-apps" || strings.Contains(policy, ".") {
			refuse = s.unsupported // Hadoop's other policies, or a Java class
		}
		refuse(keyOrdering, "rmserver has no policy %q; choose fifo or fair on a leaf, utilization or priority-utilization on a parent", s.text(keyOrdering))
	}

	sizeBased := s.flag(keySizeBased, false)
	if q.SizeBased = sizeBased && q.Fair; sizeBased && !q.Fair {
		s.dead(keySizeBased, "it needs a leaf whose ordering-policy is fair")
	}
	if q.Priority = s.priority(keyPriority, 0); q.Priority != 0 && !parent.ByPriority {
		s.dead(keyPriority, "it needs a parent whose ordering-policy is priority-utilization")
	}
}

func (q *Queue) readUserLimits(s *section, parent *Queue, d queueDefaults) {
	q.MinUserLimitPercent = readMinUserLimit(s, KeyMinUserLimitPercent, d.minUserLimitPercent)
	q.UserLimitFactor = readUserLimitFactor(s, KeyUserLimitFactor, d.userLimitFactor)

	own := map[string]float64{}
	for name, user := range s.matching(keyUserWeight) {
		if s.text(name) != "" {
			own[user] = s.number(name, 1, maxFactor, "a weight from 0 to 1000000, where 1 is an ordinary user's")
		}
	}
	if q.UserWeights = parent.UserWeights; len(own) > 0 {
		q.UserWeights = make(map[string]float64, len(parent.UserWeights)+len(own))
		maps.Copy(q.UserWeights, parent.UserWeights)
		maps.Copy(q.UserWeights, own)
	}
}

// maxFactor keeps a multiple of any cluster's size within an int64.
const maxFactor = 1e6

func readMinUserLimit(s *section, name string, fallback float64) float64 {
	return s.number(name, fallback, 100, "a percentage from 0 to 100, without the sign")
}

func readUserLimitFactor(s *section, name string, fallback float64) float64 {
	if s.minusOne(name) {
		return -1
	}
	return s.number(name, fallback, maxFactor, "a multiple of the queue's guarantee from 0 to 1000000, or -1 for no limit")
}

func (q *Queue) readLifetimes(s *section, parent *Queue) {
	seconds := func(name string) (d time.Duration, set bool) {
		n := s.whole(name, -1, -1, int64(api.MaxDuration/time.Second))
		return time.Duration(n) * time.Second, n >= 0
	}
	q.MaxLifetime, q.maxLifetimeFrom = parent.MaxLifetime, parent.maxLifetimeFrom
	if own, set := seconds(KeyMaxLifetime); set {
		q.MaxLifetime, q.maxLifetimeFrom = own, q.Path
	}

	own, set := seconds(keyDefaultLifetime)
	q.choseLifetime = set || parent.choseLifetime
	switch {
	case set && q.MaxLifetime > 0 && own > q.MaxLifetime:
		s.invalid(keyDefaultLifetime, "the default of %d seconds is above the queue's maximum of %d; lower it, or raise %s",
			own/time.Second, q.MaxLifetime/time.Second, q.Key(KeyMaxLifetime))
	case set:
		q.DefaultLifetime, q.DefaultLifetimeFrom = own, q.Path
	case parent.choseLifetime:
		q.DefaultLifetime, q.DefaultLifetimeFrom = parent.DefaultLifetime, parent.DefaultLifetimeFrom
	}
	if q.MaxLifetime > 0 && (q.DefaultLifetime == 0 || q.DefaultLifetime > q.MaxLifetime) {
		q.DefaultLifetime, q.DefaultLifetimeFrom = q.MaxLifetime, q.maxLifetimeFrom
	}
}
