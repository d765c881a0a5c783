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
	minAllocation, maxAllocation         api.Size
}

func readQueueDefaults(r *reader, minAllocation api.Size) queueDefaults {
	return queueDefaults{
		minUserLimitPercent: readMinUserLimit(r, confPrefix+KeyMinUserLimitPercent, 100),
		userLimitFactor:     readUserLimitFactor(r, confPrefix+KeyUserLimitFactor, -1),
		amFraction:          r.fraction(confPrefix+KeyAMPercent, 0.1),
		maxParallelApps:     r.count(confPrefix+KeyMaxParallelApps, NoLimit, 0),
		minAllocation:       minAllocation,
		maxAllocation:       readClusterMaximum(r, minAllocation),
	}
}

// leafOnly are the keys that a parent neither uses nor passes on to its children.
var leafOnly = []string{KeyMinUserLimitPercent, KeyUserLimitFactor, KeyAMPercent, KeyMaxApplications, keyDefaultPriority}

const notInherited = "%s is a parent, and its children do not inherit this; set it on the leaves"

// read fills in q's settings. Its parent's have been read.
func (q *Queue) read(r *reader, d queueDefaults) {
	parent := q.parent
	if q.isRoot() {
		parent = &Queue{Labels: []string{anyLabel}, MaxAllocation: d.maxAllocation}
	}
	q.readState(r, parent)
	q.readOrdering(r, parent)
	q.readLabels(r, parent)
	q.readShares(r, d.amFraction)
	q.readUserLimits(r, parent, d)
	q.readMaxAllocation(r, parent, d)
	q.readLifetimes(r, parent)
	q.readACLs(r)
	q.DefaultPriority = r.priority(keyDefaultPriority, 0)
	q.MaxApplications = r.count(KeyMaxApplications, -1, -1)
	q.MaxParallelApps = r.count(KeyMaxParallelApps, d.maxParallelApps, 0)
	q.PreemptionDisabled = r.boolean(KeyDisablePreemption, parent.PreemptionDisabled)

	if !q.IsLeaf() {
		for _, name := range leafOnly {
			r.ignoreIfSet(name, notInherited, q.Path)
		}
	}
}

func (q *Queue) readState(r *reader, parent *Queue) {
	q.Stopped = parent.Stopped
	switch text := r.text(KeyState); {
	case IsStopped(text):
		q.Stopped = true
	case text != "" && !strings.EqualFold(text, "RUNNING"):
		r.invalid(KeyState, "%q cannot be set; write RUNNING or STOPPED (a stopped queue drains by itself)", text)
	case parent.Stopped:
		r.ignoreIfSet(KeyState, "the queue is stopped for as long as %s is", parent.Path)
	}
}

func (q *Queue) readOrdering(r *reader, parent *Queue) {
	q.ByPriority = parent.ByPriority && !q.IsLeaf()
	switch policy := strings.ToLower(r.text(KeyOrderingPolicy)); policy {
	case "":
	case "fifo", "fair":
		if q.IsLeaf() {
			q.Fair = policy == "fair"
		} else {
			r.ignoreIfSet(KeyOrderingPolicy,
				"%s orders applications, and %s is a parent; a parent takes utilization or priority-utilization", policy, q.Path)
		}
	case "utilization", "priority-utilization":
		if q.IsLeaf() {
			r.ignoreIfSet(KeyOrderingPolicy, "%s orders queues, and %s is a leaf; a leaf takes fifo or fair", policy, q.Path)
		} else {
			q.ByPriority = policy == "priority-utilization"
		}
	default:
		refuse := r.invalid
		if policy == "fifo-with-partitions" || policy == "fifo-for-pending-apps" || strings.Contains(policy, ".") {
			refuse = r.unsupported // Hadoop's other policies, or a Java class
		}
		refuse(KeyOrderingPolicy, "rmserver has no policy %q; choose fifo or fair on a leaf, "+
			"utilization or priority-utilization on a parent", r.text(KeyOrderingPolicy))
	}

	sizeBased := r.boolean(keySizeBased, false)
	q.SizeBased = sizeBased && q.Fair
	if sizeBased && !q.Fair {
		r.ignoreIfSet(keySizeBased, "it needs a leaf whose ordering-policy is fair")
	}
	q.Priority = r.priority(keyPriority, 0)
	if q.Priority != 0 && !parent.ByPriority {
		r.ignoreIfSet(keyPriority, "it needs a parent whose ordering-policy is priority-utilization")
	}
}

func (q *Queue) readUserLimits(r *reader, parent *Queue, d queueDefaults) {
	q.MinUserLimitPercent = readMinUserLimit(r, KeyMinUserLimitPercent, d.minUserLimitPercent)
	q.UserLimitFactor = readUserLimitFactor(r, KeyUserLimitFactor, d.userLimitFactor)

	own := map[string]float64{}
	for name, user := range r.matching(keyUserWeight) {
		if r.text(name) != "" {
			own[user] = r.number(name, 1, maxFactor, "a weight from 0 to 1000000, where 1 is an ordinary user's")
		}
	}
	q.UserWeights = parent.UserWeights
	if len(own) > 0 {
		q.UserWeights = make(map[string]float64, len(parent.UserWeights)+len(own))
		maps.Copy(q.UserWeights, parent.UserWeights)
		maps.Copy(q.UserWeights, own)
	}
}

// maxFactor keeps a multiple of any cluster's size within an int64.
const maxFactor = 1e6

func readMinUserLimit(r *reader, name string, fallback float64) float64 {
	return r.number(name, fallback, 100, "a percentage from 0 to 100, without the sign")
}

func readUserLimitFactor(r *reader, name string, fallback float64) float64 {
	if isMinusOne(r.text(name)) {
		return -1
	}
	return r.number(name, fallback, maxFactor, "a multiple of the queue's guarantee from 0 to 1000000, or -1 for no limit")
}

func (q *Queue) readLifetimes(r *reader, parent *Queue) {
	seconds := func(name string) (d time.Duration, set bool) {
		n := r.integer(name, -1, -1, int64(api.MaxDuration/time.Second))
		return time.Duration(n) * time.Second, n >= 0
	}
	q.MaxLifetime, q.maxLifetimeFrom = parent.MaxLifetime, parent.maxLifetimeFrom
	if own, set := seconds(KeyMaxLifetime); set {
		q.MaxLifetime, q.maxLifetimeFrom = own, q.Path
	}

	own, set := seconds(KeyDefaultLifetime)
	q.hasDefaultLifetime = set || parent.hasDefaultLifetime
	switch {
	case set:
		q.DefaultLifetime, q.DefaultLifetimeFrom = own, q.Path
	case parent.hasDefaultLifetime:
		q.DefaultLifetime, q.DefaultLifetimeFrom = parent.DefaultLifetime, parent.DefaultLifetimeFrom
	}
	if q.MaxLifetime > 0 && (q.DefaultLifetime == 0 || q.DefaultLifetime > q.MaxLifetime) {
		q.DefaultLifetime, q.DefaultLifetimeFrom = q.MaxLifetime, q.maxLifetimeFrom
	}
}
