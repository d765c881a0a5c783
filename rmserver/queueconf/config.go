// Package queueconf reads and edits the scheduler's configuration, which is a
// flat map of Hadoop's keys.
//
// It is the only place that knows how the keys are spelled. Defaults and
// inheritance are resolved here, so that a [Config] states what is in force.
// The package is pure, and a Config is never changed once it is returned.
package queueconf

import (
	"math"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// NoLimit stands in a count or amount that nothing bounds.
const NoLimit = math.MaxInt32

// Config is a checked configuration.
type Config struct {
	// Properties is what was stored, without defaults.
	Properties map[string]string

	Root *Queue
	// MemoryOnly says that vcores are reported but never limit anything.
	MemoryOnly bool
	// MinAllocation is the smallest container. Sizes round up to a multiple of it.
	MinAllocation api.Size
	// MaxApplications is shared among the leaves that set no maximum of their own.
	MaxApplications int
	// MaxPriority caps the priority of applications.
	MaxPriority int32

	// MaxParallelPerUser applies to each user who is not in MaxParallelByUser.
	MaxParallelPerUser int
	MaxParallelByUser  map[string]int

	Locality   Locality
	Preemption Preemption

	mappings         []mapping
	mappingsOverride bool
	source
	tree tree
}

// Locality sets how long a container holds out for the nodes that it names.
type Locality struct {
	// NodeDelay and RackDelay count missed offers, as on Hadoop; -1 has its meaning there.
	NodeDelay, RackDelay int
	// FullReset restarts the delay after a rack-local placement too.
	FullReset bool
	// Round is the time that stands for one offer from every node.
	Round time.Duration
}

// Preemption sets how containers are taken back from queues above their share.
type Preemption struct {
	Enabled     bool
	ObserveOnly bool
	Interval    time.Duration // between rounds
	Warning     time.Duration // from the warning to the kill
	PerRound    float64       // the most of the cluster taken in a round
	Factor      float64       // the part of a queue's excess taken in a round
	DeadZone    float64       // how far above its guarantee a queue is left alone
}

// Queue is the configuration in force for one queue. A Config shares with the next
// every queue that a change does not reach, with the whole branch below it.
type Queue struct {
	Path     string
	Children []*Queue // in the order of the queues key; none for a leaf
	*Settings
	source

	// These two are of the whole branch.
	height         int
	aclsNameGroups bool
}

// A source is the keys that belong to a queue or to the cluster, sorted, and the warnings about them.
type source struct {
	keys     []string
	warnings []api.ConfWarning
}

// Settings is what a queue's keys come to, with those of its ancestors and of the cluster.
type Settings struct {
	// Stopped is also set under a stopped ancestor.
	Stopped bool

	// Shares holds the queue's claim on each partition that it names, and always
	// on "", the unlabelled nodes. Use [Queue.Share].
	Shares map[string]Share
	// Labels are the accessible node labels, sorted. "*" stands for all.
	Labels       []string
	DefaultLabel string

	// ByPriority orders a parent's children by Priority before use.
	ByPriority bool
	Priority   int32
	// Fair orders a leaf's applications by the memory they hold, which SizeBased
	// weighs against their demand.
	Fair, SizeBased bool
	DefaultPriority int32

	MinUserLimitPercent float64
	UserLimitFactor     float64            // -1 lets a user reach the queue's maximum
	UserWeights         map[string]float64 // 1 for a user who is absent

	// MaxApplications is -1 for a leaf that takes its share of [Config.MaxApplications].
	MaxApplications int
	MaxParallelApps int
	MaxAllocation   api.Size // the largest container

	// MaxLifetime and DefaultLifetime are 0 for none.
	MaxLifetime, DefaultLifetime time.Duration
	// DefaultLifetimeFrom is the path of the queue whose setting gives DefaultLifetime.
	DefaultLifetimeFrom string

	PreemptionDisabled bool

	// SubmitACL and AdminACL are the queue's own. Use [Queue.MaySubmit] and [Queue.MayAdminister].
	SubmitACL, AdminACL api.ACL

	path            string
	above           *Settings // the parent's, or nil
	maxLifetimeFrom string
	choseLifetime   bool // this queue or an ancestor sets a default lifetime
}

// Share is a queue's claim on one partition.
type Share struct {
	Capacity api.Capacity
	// Maximum has no weights. A percentage is of the parent's maximum.
	Maximum api.Capacity
	// AMFraction is the part of the queue that masters may hold.
	AMFraction float64
}
