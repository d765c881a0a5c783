package queueconf

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Fault is a reason to refuse a configuration. Its words suit HCL and keys alike.
type Fault struct {
	// Queue and Name are the key at fault. Name is [KeyQueues] if the queue's children are at fault together.
	Queue, Name string
	// Above holds the ancestors, and perhaps [Global], whose settings are part of the fault.
	// For [KeyQueues] that includes Queue itself.
	Above []string

	Summary string // a heading
	Cause   string
	Items   []string // what Cause is about, as in "root.a: 60%"
	Remedy  string

	// Unsupported says that another server would take the setting.
	Unsupported bool
}

// Key returns the full key at fault.
func (f Fault) Key() string { return Key(f.Queue, f.Name) }

// String gives the cause and the remedy on one line.
func (f Fault) String() string {
	if len(f.Items) == 0 {
		return f.Cause + "; " + f.Remedy
	}
	return f.Cause + " (" + strings.Join(f.Items, ", ") + "); " + f.Remedy
}

// Code returns the code of an [api.Error] for f.
func (f Fault) Code() api.Code {
	if f.Unsupported {
		return api.CodeUnsupported
	}
	return api.CodeInvalid
}

func describeLabel(label string) string {
	if label == "" {
		return ""
	}
	return " for the label " + label
}
