// Package record defines what rmserver stores.
//
// These types are a compatibility promise: what one release wrote, every later one must read.
// So they share nothing with the wire types, which may grow freely. A field may be
// added if its zero value means what its absence did; any other change needs a new
// [Format] and a migration. An id is part of its record's key and is not repeated
// in the value. Times are milliseconds since the epoch, and 0 for "not yet".
package record

import (
	"fmt"
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Format is the version of these types and of the keys that they are stored under.
const Format = 3

// Batch is one commit: all of it is stored, or none.
type Batch struct {
	// Conf replaces the stored one, and deletes the stored ConfChanges.
	Conf *Conf
	// ConfChanges follow Conf in order. Only data that release 0.1.0 wrote has any.
	ConfChanges []ConfChange

	Policy      *Policy
	Totals      *Totals
	Specs       []*Spec
	Apps        []App
	Containers  []Container
	Nodes       []Node
	QueueWaits  []QueueWait
	UsedIDs     []IDRange
	Schedules   []Schedule
	Tokens      []Token
	Credentials []Credential
	Staged      []StagedFile
	// Scrubbed replace the specs of finished applications that had secrets or staged resources.
	Scrubbed []*Spec

	// These are deleted before the above are written.
	DeletedNodes       []string
	DeletedQueues      []string
	DeletedSchedules   []string
	DeletedTokens      []string
	DeletedCredentials []string
	DeletedStaged      []StagedPath
	DeletedIDs         []api.AppID // the First of each range

	// DeletedContainers are deleted after Containers are written.
	DeletedContainers []api.ContainerID
}

// Empty reports whether there is nothing to store.
func (b *Batch) Empty() bool {
	return b.Conf == nil && b.Policy == nil && b.Totals == nil &&
		len(b.ConfChanges)+len(b.Specs)+len(b.Apps)+len(b.Containers)+len(b.Nodes)+len(b.QueueWaits)+
			len(b.UsedIDs)+len(b.Schedules)+len(b.Tokens)+len(b.Scrubbed)+
			len(b.DeletedNodes)+len(b.DeletedQueues)+len(b.DeletedSchedules)+len(b.DeletedTokens)+len(b.DeletedIDs)+
			len(b.DeletedContainers)+len(b.Staged)+len(b.DeletedStaged)+len(b.Credentials)+len(b.DeletedCredentials) == 0
}

// Conf is the scheduler's configuration.
type Conf struct {
	Version    int64             `json:"version"`
	Properties map[string]string `json:"properties"`
}

// ConfChange is the difference between a version of [Conf] and the one before.
// Release 0.1.0 stored these beside the Conf; later releases only read them.
type ConfChange struct {
	Version    int64             `json:"-"`
	Properties map[string]string `json:"properties"` // "" deletes a key
}

// With returns a copy of c with the changes applied.
func (c *Conf) With(changes []ConfChange) (*Conf, error) {
	next := &Conf{Version: c.Version, Properties: map[string]string{}}
	maps.Copy(next.Properties, c.Properties)
	for _, change := range changes {
		next.Version++
		if change.Version != next.Version {
			return nil, fmt.Errorf("the change to version %d is missing", next.Version)
		}
		maps.Copy(next.Properties, change.Properties)
	}
	maps.DeleteFunc(next.Properties, func(_, value string) bool { return value == "" })
	return next, nil
}

// Policy is the heartbeat policy.
type Policy struct {
	StandardMs  int64   `json:"standardMs"`
	MaxMs       int64   `json:"maxMs"`
	MasterRatio float64 `json:"masterRatio"`
	NodeRatio   float64 `json:"nodeRatio"`
	MaxScale    float64 `json:"maxScale"`
	Automatic   bool    `json:"automatic,omitempty"`
}

// Totals counts applications since the store was made.
type Totals struct {
	Submitted int64 `json:"submitted"`
	Completed int64 `json:"completed"`
	Failed    int64 `json:"failed"`
	Killed    int64 `json:"killed"`
	// CompletedWithFailure is the part of Completed that did not succeed. Release 0.1.0 did not count it.
	CompletedWithFailure int64 `json:"completedWithFailure,omitempty"`
}

// IDRange is a range of application ids that can never be submitted under again.
type IDRange struct {
	First       api.AppID `json:"-"`
	LastCluster int64     `json:"lastCluster"`
	LastSeq     int       `json:"lastSeq"`
}

// Node is a node that has registered.
type Node struct {
	Name     string `json:"-"`
	Identity string `json:"identity"`
	Session  int64  `json:"session"`
	Size     Size   `json:"size"`
	Rack     string `json:"rack"`
	Label    string `json:"label,omitempty"`
	Version  string `json:"version,omitempty"`
	Draining bool   `json:"draining,omitempty"`
	Lost     int64  `json:"lost,omitempty"` // when it was declared lost
	// Isolation holds an [api.Isolation].
	Isolation        string `json:"isolation,omitempty"`
	IsolationProblem string `json:"isolationProblem,omitempty"`
	IsolationPending bool   `json:"isolationPending,omitempty"`
	// These are as in an [api.NodeRegistration].
	Address        string `json:"address,omitempty"`
	AddressProblem string `json:"addressProblem,omitempty"`
	JavaHome       string `json:"javaHome,omitempty"`
	JavaProblem    string `json:"javaProblem,omitempty"`
}

// Wait is the running total of the wait for containers of one size.
type Wait struct {
	Size        Size  `json:"size"`
	AMMs        int64 `json:"amMs,omitempty"`
	ContainerMs int64 `json:"containerMs,omitempty"`
	// The containers that have been pending since Since, which the totals do not yet include.
	AMs        int64 `json:"ams,omitempty"`
	Containers int64 `json:"containers,omitempty"`
	Since      int64 `json:"since"`
}

// QueueWait is the wait at and below one queue, and how applications have ended there.
type QueueWait struct {
	Path  string `json:"-"`
	Waits []Wait `json:"waits"`
	// Ended counts applications by their end reason. It is replaced, never changed.
	Ended map[string]int64 `json:"ended,omitempty"`
}
