package queueconf

import (
	"math"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// NoLimit is the value of a count or amount that nothing bounds.
const NoLimit = math.MaxInt32

// Config is a checked configuration.
type Config struct {
	// Properties is what was stored, without defaults.
	Properties Properties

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
	aclsNameGroups   bool
	warnings         []api.ConfWarning
	tree             Tree
	index            Index[Queue]
}

// Locality sets how long a container waits for the nodes that it names.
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

// Queue is the configuration in force for one queue: what its keys come to, with
// those of its ancestors and of the cluster.
type Queue struct {
	Path     string
	Children []*Queue // in the order of the queues key; none for a leaf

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
	// MaxMemoryKey and MaxVCoresKey name the settings that allow a larger one.
	MaxMemoryKey, MaxVCoresKey string

	// MaxLifetime and DefaultLifetime are 0 for none.
	MaxLifetime, DefaultLifetime time.Duration
	// DefaultLifetimeFrom is the path of the queue whose setting gives DefaultLifetime.
	DefaultLifetimeFrom string

	PreemptionDisabled bool

	// SubmitACL and AdminACL are the queue's own. Use [Queue.MaySubmit] and [Queue.MayAdminister].
	SubmitACL, AdminACL api.ACL

	parent             *Queue
	maxLifetimeFrom    string
	hasDefaultLifetime bool // this queue or an ancestor sets a default lifetime
}

// Share is a queue's claim on one partition.
type Share struct {
	Capacity api.Capacity
	// Maximum has no weights. A percentage is of the parent's maximum.
	Maximum api.Capacity
	// AMFraction is the part of the queue that ApplicationMasters may hold.
	AMFraction float64
}

// Queue returns the queue with a full path, or nil.
func (c *Config) Queue(path string) *Queue { return c.index.byPath[path] }

// Queues returns every queue, each after its parent. The zero Config has none.
func (c *Config) Queues() []*Queue {
	queues := make([]*Queue, len(c.index.paths))
	for i, path := range c.index.paths {
		queues[i] = c.Queue(path)
	}
	return queues
}

// Resolve returns the parent or leaf with a full path or a unique short name.
func (c *Config) Resolve(name string) (*Queue, error) { return c.index.Resolve(name) }

// Warnings are about keys that are kept but have no effect, in the order of the keys.
func (c *Config) Warnings() []api.ConfWarning { return slices.Clone(c.warnings) }

// WarningsSince is [WarningsOfChange] from before to c.
func (c *Config) WarningsSince(before *Config) []api.ConfWarning {
	return WarningsOfChange(before.warnings, c.warnings, before.Properties.Diff(c.Properties))
}

// WarningsOfChange returns the warnings after a change that are its doing: the new ones, and those about the keys that it set.
func WarningsOfChange(before, after []api.ConfWarning, keys []string) []api.ConfWarning {
	had, isSet := map[api.ConfWarning]bool{}, map[string]bool{}
	for _, w := range before {
		had[w] = true
	}
	for _, key := range keys {
		isSet[key] = true
	}
	return slices.DeleteFunc(slices.Clone(after), func(w api.ConfWarning) bool { return had[w] && !isSet[w.Key] })
}

// IsLeaf reports whether q holds applications rather than queues.
func (q *Queue) IsLeaf() bool { return len(q.Children) == 0 }

func (q *Queue) isRoot() bool { return q.Path == api.RootQueue }
