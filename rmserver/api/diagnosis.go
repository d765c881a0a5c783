package api

import "fmt"

// Reason is the stable name of a cause for not placing a container.
type Reason string

// The reasons of a [Diagnosis], which gives the first that applies.
const (
	ReasonNoStoreSpace     Reason = "NO_STORE_SPACE"
	ReasonNoNodes          Reason = "NO_NODES"
	ReasonNoMatchingLabel  Reason = "NO_MATCHING_LABEL"
	ReasonTooLarge         Reason = "TOO_LARGE_FOR_ANY_NODE"
	ReasonNoIsolation      Reason = "NO_ISOLATION"    // the nodes that it would fit take only administrators' applications
	ReasonNoNodeAddress    Reason = "NO_NODE_ADDRESS" // they do not listen for Hadoop's RPC
	ReasonNoJava           Reason = "NO_JAVA"         // they have no Java
	ReasonNodesExcluded    Reason = "NODES_EXCLUDED"  // its ApplicationMaster has blacklisted them, or insists on others
	ReasonAMDeadlock       Reason = "AM_DEADLOCK"     // ApplicationMasters that can never end are in its way, perhaps its own
	ReasonMaxParallelApps  Reason = "MAX_PARALLEL_APPS"
	ReasonAMLimit          Reason = "AM_LIMIT"
	ReasonQueueMaxCapacity Reason = "QUEUE_MAX_CAPACITY"
	ReasonUserLimit        Reason = "USER_LIMIT"
	ReasonNoRoomForWorkers Reason = "NO_ROOM_FOR_WORKERS" // beside it and the other ApplicationMasters
	ReasonClusterFull      Reason = "CLUSTER_FULL"
	ReasonLocalityDelay    Reason = "LOCALITY_DELAY"
)

// Further reasons in [Activities], which speak of one node.
const (
	ReasonNothingPending   Reason = "NOTHING_PENDING"    // does not need more resources
	ReasonCannotAccessNode Reason = "CANNOT_ACCESS_NODE" // the node is in another partition
	ReasonNodeTooFull      Reason = "NODE_TOO_FULL"
	ReasonNodeTooSmall     Reason = "NODE_TOO_SMALL" // even when empty
	ReasonNodeReserved     Reason = "NODE_RESERVED"
	ReasonBehindEarlier    Reason = "BEHIND_EARLIER_APPLICATION" // the queue stopped at an earlier application that did not fit
	ReasonRoomWithheld     Reason = "ROOM_WITHHELD"              // the free resources are kept for an earlier queue
)

// The units of a [Shortfall].
const (
	ResourceMemory       = "memory_mb"
	ResourceVCores       = "vcores"
	ResourceApplications = "applications"
	ResourceNodes        = "nodes"
)

// Shortfall gives the numbers behind a refusal, in the resource that is short.
type Shortfall struct {
	Resource string `json:"resource"`
	Asked    int64  `json:"asked"`
	Used     int64  `json:"used"`
	Limit    int64  `json:"limit"`
}

// Diagnosis says why an application waits, as of the moment it is read. With
// nothing waiting it has only the id, the queue and a message. rmserver only.
type Diagnosis struct {
	ApplicationID string `json:"applicationId"`
	Queue         string `json:"queue"`
	Message       string `json:"message"` // one sentence, with the numbers

	Reason    Reason     `json:"reason,omitempty"`
	Shortfall *Shortfall `json:"shortfall,omitempty"`
	// Remedies are the changes that help, each on its own. Those after which the application starts come first.
	Remedies []Remedy `json:"remedies,omitempty"`
	// Remedy is the text of all Remedies. Setting is the full key of the setting that
	// holds the application back, or else of one that a remedy changes.
	Remedy  string `json:"remedy,omitempty"`
	Setting string `json:"setting,omitempty"`
	// WaitingHelps is false if the application would still wait once all that can end by itself has ended.
	WaitingHelps bool `json:"waitingHelps"`
	// Position counts from 1 among the applications that wait in the queue.
	Position int `json:"position,omitempty"`
	// Blockers hold what the application needs: at most ten, the largest first.
	Blockers []Blocker `json:"blockers,omitempty"`
}

// Blocker is an application that holds what another needs.
type Blocker struct {
	ApplicationID string `json:"applicationId"`
	Name          string `json:"name"`
	User          string `json:"user"`
	Queue         string `json:"queue"`
	Held          Size   `json:"held"`              // reservations included
	Reserved      Size   `json:"reserved,omitzero"` // the part of Held that is set aside for containers that have not started
	ExpiryTime    string `json:"expiryTime"`        // a timestamp, or Unlimited
}

// Holdings says what the application's containers hold and, apart from that, what is reserved for it.
func (b Blocker) Holdings() string {
	allocated := Size{MemoryMB: b.Held.MemoryMB - b.Reserved.MemoryMB, VCores: b.Held.VCores - b.Reserved.VCores}
	switch {
	case b.Reserved == Size{}:
		return allocated.String()
	case allocated == Size{}:
		return fmt.Sprintf("nothing yet (%s reserved)", b.Reserved)
	}
	return fmt.Sprintf("%s (another %s reserved)", allocated, b.Reserved)
}
