package api

import (
	"fmt"
	"slices"
	"strings"
)

// RemedyKind says what a [Remedy] changes. Later releases may add kinds.
type RemedyKind string

// The kinds of remedy, with the fields of [Remedy] that each has.
const (
	RemedySet        RemedyKind = "SET"         // Settings
	RemedyResubmit   RemedyKind = "RESUBMIT"    // Size and NodeLabel of a copy that replaces the application
	RemedyAskForLess RemedyKind = "ASK"         // Size, for its ApplicationMaster to request instead
	RemedyResumeNode RemedyKind = "RESUME_NODE" // Node, which is draining or drained
	RemedyRepairNode RemedyKind = "REPAIR_NODE" // Node, which is unhealthy or lost, or does not isolate
	RemedyMove       RemedyKind = "MOVE"        // Queue
	RemedyPriority   RemedyKind = "PRIORITY"    // Priority, which puts it first among those that wait in its queue
	RemedyKill       RemedyKind = "KILL"        // Applications
	RemedyAddNode    RemedyKind = "ADD_NODE"    // Size and NodeLabel, and Settings if the queue may not use that label yet
	RemedyFreeSpace  RemedyKind = "FREE_SPACE"
	RemedyWait       RemedyKind = "WAIT"
)

// RemedyKinds lists every kind.
var RemedyKinds = []RemedyKind{
	RemedySet, RemedyResubmit, RemedyAskForLess, RemedyResumeNode, RemedyRepairNode, RemedyMove, RemedyPriority, RemedyKill,
	RemedyAddNode, RemedyFreeSpace, RemedyWait,
}

// Remedy is one way to end a wait: what to change, and to which value.
type Remedy struct {
	Kind RemedyKind `json:"kind"`
	Text string     `json:"text"` // the same in words

	// Starts says that the application gets its container if nothing else changes. NextReason is what
	// it would wait for instead. Hadoop gives neither.
	Starts     bool   `json:"starts,omitempty"`
	NextReason Reason `json:"nextReason,omitempty"`

	Settings     []Setting `json:"settings,omitempty"` // to be changed in one request
	Size         *Size     `json:"resource,omitempty"`
	NodeLabel    string    `json:"nodeLabel,omitempty"`
	Java         bool      `json:"java,omitempty"` // the node to add must have it
	Node         string    `json:"nodeId,omitempty"`
	Queue        string    `json:"queue,omitempty"`
	Priority     *int32    `json:"priority,omitempty"`
	Applications []string  `json:"applicationIds,omitempty"`
	// Conf has, for RESUBMIT and ASK, the settings of Spark, Flink or MapReduce with which to run the job again.
	Conf map[string]string `json:"conf,omitempty"`
}

// Setting is a full key of the scheduler's configuration, and a value for it.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// ConfUpdate returns the request that applies r.Settings.
func (r Remedy) ConfUpdate() ConfUpdate {
	entries := Entries{}
	for _, s := range r.Settings {
		entries[s.Key] = s.Value
	}
	return ConfUpdate{Global: entries}
}

// AddRemedies appends to d.Remedies, and keeps d.Remedy and d.Setting in step.
// A remedy without a Text is given one that is made from its fields.
func (d *Diagnosis) AddRemedies(remedies ...Remedy) {
	for _, r := range remedies {
		if r.Text == "" {
			r.Text = r.instruction() + "."
		}
		if r.NextReason != "" {
			r.Text = fmt.Sprintf("%s; it then waits for another reason, %s.", strings.TrimSuffix(r.Text, "."), r.NextReason)
		}
		if d.Setting == "" && len(r.Settings) > 0 {
			d.Setting = r.Settings[0].Key
		}
		if d.Remedy == "" {
			d.Remedy = r.Text
		} else {
			d.Remedy += " Or " + strings.ToLower(r.Text[:1]) + r.Text[1:]
		}
		d.Remedies = append(d.Remedies, r)
	}
}

// RemedyOf returns the first remedy of a kind, and whether there is one.
func (d *Diagnosis) RemedyOf(kind RemedyKind) (Remedy, bool) {
	i := slices.IndexFunc(d.Remedies, func(r Remedy) bool { return r.Kind == kind })
	if i < 0 {
		return Remedy{}, false
	}
	return d.Remedies[i], true
}

func (r Remedy) instruction() string {
	switch r.Kind {
	case RemedySet:
		return "Set " + r.settingsPhrase()
	case RemedyResubmit:
		return fmt.Sprintf("Submit it again with %v%s", r.Size, r.labelPhrase())
	case RemedyAskForLess:
		return fmt.Sprintf("Have its ApplicationMaster ask for %v", r.Size)
	case RemedyResumeNode:
		return fmt.Sprintf("Return node %s to service", r.Node)
	case RemedyRepairNode:
		return "Repair node " + r.Node
	case RemedyMove:
		return "Move it to queue " + r.Queue
	case RemedyPriority:
		return fmt.Sprintf("Raise its priority to %d, which puts it first in its queue", *r.Priority)
	case RemedyKill:
		return "Kill " + strings.Join(r.Applications, " and ")
	case RemedyAddNode:
		needs := fmt.Sprint(r.Size, r.labelPhrase())
		if r.Java {
			needs = "Java, " + needs
		}
		if len(r.Settings) > 0 {
			return fmt.Sprintf("Set %s, and add a node with %s", r.settingsPhrase(), needs)
		}
		return "Add a node with " + needs
	case RemedyFreeSpace:
		return "Free space for the server's store"
	default:
		return "Wait for other containers to end"
	}
}

func (r Remedy) settingsPhrase() string {
	changes := make([]string, len(r.Settings))
	for i, s := range r.Settings {
		changes[i] = s.Key + " to " + s.Value
	}
	return strings.Join(changes, " and ")
}

func (r Remedy) labelPhrase() string {
	if r.NodeLabel == "" {
		return ", and no label"
	}
	return fmt.Sprintf(", and the label %q", r.NodeLabel)
}
