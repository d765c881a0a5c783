package record

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Spec is what was submitted. It is never changed, except that its secrets are
// removed once the application has finished.
type Spec struct {
	ID          api.AppID `json:"-"`
	User        string    `json:"user"`
	Name        string    `json:"name,omitempty"`
	Type        string    `json:"type,omitempty"`
	Queue       string    `json:"queue,omitempty"`
	Priority    *int32    `json:"priority,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	Launch      Launch    `json:"launch"`
	Size        Size      `json:"size"`
	Instances   int       `json:"instances"`
	Master      bool      `json:"master,omitempty"`
	MaxAttempts int       `json:"maxAttempts"`
	Label       string    `json:"label,omitempty"`
	Locality    Locality  `json:"locality,omitzero"`
	Lifetime    *Limit    `json:"lifetime,omitempty"` // nil takes the queue's default
	Timeouts
	GraceMs  *int64 `json:"graceMs,omitempty"`
	Schedule string `json:"schedule,omitempty"` // that submitted it
	// Parent is the id of the container that submitted it, if one did.
	Parent string `json:"parent,omitempty"`
	// SubmitsAs is set if its containers may submit applications.
	SubmitsAs *Rights `json:"submitsAs,omitempty"`
	// MasterLabel, if set, replaces Label for the ApplicationMaster's own container.
	MasterLabel string `json:"masterLabel,omitempty"`
	// FailureValidityMs is how long a failed attempt counts against MaxAttempts, and 0 for ever.
	FailureValidityMs int64 `json:"failureValidityMs,omitempty"`
	// NeedsJava keeps it off the nodes that have no Java.
	NeedsJava bool `json:"needsJava,omitempty"`
	// Admin says that User submitted it as an administrator.
	Admin bool `json:"admin,omitempty"`
	// WithoutUserToken is set only by the migration from format 2, which lacks Admin. The spec came with the
	// server's own token or under simple authentication, so Admin depends on how the server is set up.
	WithoutUserToken bool `json:"withoutUserToken,omitempty"`
}

// Rights are what a user had at a submission, as far as the queues' ACLs and mappings ask.
type Rights struct {
	Groups   []string `json:"groups,omitempty"`
	AnyQueue bool     `json:"anyQueue,omitempty"`
}

// ParentContainer returns Parent, or the zero id if there is none.
func (s *Spec) ParentContainer() api.ContainerID {
	id, _ := api.ParseContainerID(s.Parent)
	return id
}

// WithoutSecrets returns a copy that has none.
func (s *Spec) WithoutSecrets() *Spec {
	c := *s
	c.Launch.SetSecrets(Launch{})
	return &c
}

// Locality names preferred places.
type Locality struct {
	Nodes []string `json:"nodes,omitempty"`
	Racks []string `json:"racks,omitempty"`
}

// App is the state of an application. It repeats the few fields of its [Spec] that a
// list shows, so that listing never reads a launch.
type App struct {
	ID       api.AppID `json:"-"`
	User     string    `json:"user"`
	Name     string    `json:"name,omitempty"`
	Type     string    `json:"type,omitempty"`
	Tags     []string  `json:"tags,omitempty"`
	Queue    string    `json:"queue"`
	Priority int32     `json:"priority,omitempty"`
	Label    string    `json:"label,omitempty"`
	Size     Size      `json:"size"`              // rounded up
	Submits  bool      `json:"submits,omitempty"` // it may have children
	// MasterLabel is that of its [Spec]. Use [App.FirstLabel].
	MasterLabel string `json:"masterLabel,omitempty"`

	Submitted int64 `json:"submitted"`
	Expiry    int64 `json:"expiry,omitempty"` // of its lifetime; 0 for none
	Launched  int64 `json:"launched,omitempty"`
	Finished  int64 `json:"finished,omitempty"`
	// WaitingSince is the start of the current unbroken period in which it has had a container pending.
	WaitingSince int64 `json:"waitingSince,omitempty"`

	LifetimeFrom string `json:"lifetimeFrom,omitempty"` // the queue that gave Expiry
	Timeouts
	GraceMs *int64 `json:"graceMs,omitempty"` // nil takes the server's
	// Managed names the settings that each kind of Terraform resource manages. It is replaced, never changed.
	Managed map[string][]string `json:"managed,omitempty"`

	Running  bool      `json:"running,omitempty"`
	Progress float64   `json:"progress,omitempty"` // from 0 to 1
	Attempts []Attempt `json:"attempts"`
	// Instances is the bookkeeping of a plain command.
	Instances Instances `json:"instances,omitzero"`
	// Outcome is set once it is decided. The application has finished when its
	// last container is gone too.
	Outcome  *Outcome `json:"outcome,omitempty"`
	ExitCode *int     `json:"exitCode,omitempty"`

	// Used sums size × milliseconds over its ended containers, and PreemptedUse over
	// those that were preempted. Preempted sums the sizes of these.
	Used             Size `json:"used,omitzero"`
	PreemptedUse     Size `json:"preemptedUse,omitzero"`
	Preempted        Size `json:"preempted,omitzero"`
	PreemptedWorkers int  `json:"preemptedWorkers,omitempty"`
	PreemptedMasters int  `json:"preemptedMasters,omitempty"`
}

// FirstLabel returns the node label of the containers that the application gets without asking:
// its ApplicationMaster, or its instances.
func (a *App) FirstLabel() string { return cmp.Or(a.MasterLabel, a.Label) }

// Clone returns a copy that later changes to a do not affect. It shares what the
// pointers and the map refer to, since those values are replaced and never changed.
func (a *App) Clone() App {
	c := *a
	c.Instances.Rerun = slices.Clone(a.Instances.Rerun)
	c.Attempts = slices.Clone(a.Attempts)
	last := &c.Attempts[len(c.Attempts)-1] // earlier attempts no longer change
	last.Asks, last.Waits = slices.Clone(last.Asks), slices.Clone(last.Waits)
	return c
}

// HasHadContainer reports whether the application has ever been allocated a container.
func (a *App) HasHadContainer() bool { return len(a.Attempts) > 0 && a.Attempts[0].Containers > 0 }

// Outcome is how an application or an instance ended.
type Outcome struct {
	State       string `json:"state"`
	Status      string `json:"status"`
	Reason      string `json:"reason"`
	Diagnostics string `json:"diagnostics,omitempty"`
}

// Instances tracks the copies of a plain command, which are numbered from 1.
type Instances struct {
	Placed int   `json:"placed,omitempty"` // the highest number that has had a container
	Rerun  []int `json:"rerun,omitempty"`  // those that need another
	Done   int   `json:"done,omitempty"`   // how many have ended by themselves and will not run again

	// Failure is that of the lowest-numbered instance whose failure is final, and
	// ExitCodeOf the one whose code is [App.ExitCode] if that is not 0.
	Failure    *Outcome `json:"failure,omitempty"`
	FailureOf  int      `json:"failureOf,omitempty"`
	ExitCodeOf int      `json:"exitCodeOf,omitempty"`
}

// Attempt is one try at running an application. Its number is its place in the list, from 1.
type Attempt struct {
	Started    int64 `json:"started"`
	Finished   int64 `json:"finished,omitempty"`
	Containers int   `json:"containers,omitempty"` // how many it was given
	// Node holds its first container.
	Node    string   `json:"node,omitempty"`
	Waits   []Wait   `json:"waits,omitempty"`
	Outcome *Outcome `json:"outcome,omitempty"`
	// Preempted attempts do not count against the maximum. One whose AM never
	// reached its node is among them.
	Preempted bool `json:"preempted,omitempty"`

	// The rest is for an ApplicationMaster (AM).

	Registered bool  `json:"registered,omitempty"`
	Sequence   int64 `json:"sequence,omitempty"` // of its last heartbeat
	LastEvent  int64 `json:"lastEvent,omitempty"`
	SeenEvent  int64 `json:"seenEvent,omitempty"`
	Asks       []Ask `json:"asks,omitempty"` // by id

	// Hadoop says that the AM has registered by Hadoop's protocol. Sequence is then the id of the
	// last response, and SentEvent the last event in it.
	Hadoop    bool          `json:"hadoop,omitempty"`
	SentEvent int64         `json:"sentEvent,omitempty"`
	Address   MasterAddress `json:"address,omitzero"`
	// Blacklist names the hosts and racks that the AM wants no container on. It is sorted, and replaced, never changed.
	Blacklist []string `json:"blacklist,omitempty"`
}

// Ask is an AM's demand for containers of one kind.
type Ask struct {
	ID       int64    `json:"id"`
	Total    int      `json:"total"`
	Granted  int      `json:"granted,omitempty"`
	Asked    Size     `json:"asked"`
	Size     Size     `json:"size"` // rounded up
	Priority int32    `json:"priority,omitempty"`
	Label    string   `json:"label,omitempty"`
	Locality Locality `json:"locality,omitzero"`

	Hadoop *HadoopAsk `json:"hadoop,omitempty"`
}

// StopCause says why the server wants a container gone.
type StopCause string

// The causes of a stop.
const (
	StopEnded     StopCause = "ended" // its application or attempt is over
	StopReleased  StopCause = "released"
	StopPreempted StopCause = "preempted"
	StopByMaster  StopCause = "stopped" // Hadoop's AMs tell stopping a container from releasing it
	StopUnused    StopCause = "unused"  // its AM did not start it in time
)

// Container is an allocation on one node, and how it ended.
type Container struct {
	ID       api.ContainerID `json:"-"`
	Node     string          `json:"node"`
	Size     Size            `json:"size"`
	Label    string          `json:"label,omitempty"`
	Instance int             `json:"instance,omitempty"` // of a plain command
	Master   bool            `json:"master,omitempty"`
	Ask      int64           `json:"ask,omitempty"`
	Priority int32           `json:"priority,omitempty"`

	// Ordered says that the node has been told to run it. Launch is what an AM
	// ordered, until it has started; other containers run their [Spec].
	Ordered bool    `json:"ordered,omitempty"`
	Launch  *Launch `json:"launch,omitempty"`

	Allocated int64     `json:"allocated"`
	Started   int64     `json:"started,omitempty"`
	Finished  int64     `json:"finished,omitempty"`
	PreemptAt int64     `json:"preemptAt,omitempty"`
	Stop      StopCause `json:"stop,omitempty"`

	// ExitStatus is the exit code, or one of Hadoop's negative statuses.
	ExitStatus  int    `json:"exitStatus,omitempty"`
	Diagnostics string `json:"diagnostics,omitempty"`

	// The numbers of the events that tell its AM about it.
	AllocatedEvent int64 `json:"allocatedEvent,omitempty"`
	WarnedEvent    int64 `json:"warnedEvent,omitempty"`
	FinishedEvent  int64 `json:"finishedEvent,omitempty"`
}
