package queueconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Properties is a configuration as a server stores it, by full key. An empty value
// counts as absent. Nothing in it has been checked.
type Properties map[string]string

// PropertiesOf returns the keys of a server's reply that have a value.
func PropertiesOf(conf api.SchedulerConf) Properties {
	p := Properties(conf.Map())
	p.dropEmpty()
	return p
}

func (p Properties) dropEmpty() {
	maps.DeleteFunc(p, func(_, value string) bool { return value == "" })
}

// Get returns a setting of the queue at path, or of [Global].
func (p Properties) Get(path, name string) string { return p[Key(path, name)] }

// Set stores a value under a full key. An empty value deletes the key.
func (p Properties) Set(key, value string) {
	if value == "" {
		delete(p, key)
	} else {
		p[key] = value
	}
}

// Diff returns the keys whose values differ in other, sorted.
func (p Properties) Diff(other Properties) []string {
	var keys []string
	for key, value := range p {
		if other[key] != value {
			keys = append(keys, key)
		}
	}
	for key, value := range other {
		if _, seen := p[key]; !seen && value != "" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// IsTrue reports whether a queue's switch is on.
func (p Properties) IsTrue(path, name string) bool { return isWord(p.Get(path, name), "true") }

// Stopped reports whether the queue at path or one of its ancestors has the state STOPPED.
func (p Properties) Stopped(path string) bool {
	for ; path != Global; path = Parent(path) {
		if IsStopped(p.Get(path, KeyState)) {
			return true
		}
	}
	return false
}

// CreatesChildren reports whether Hadoop creates queues below path as applications name them.
func (p Properties) CreatesChildren(path string) bool {
	return p.IsTrue(path, keyAutoCreateV1) || p.IsTrue(path, keyAutoCreateV2)
}

// MappingsOverride reports whether the mappings also apply to an application that names a queue.
func (p Properties) MappingsOverride() bool { return p.IsTrue(Global, keyMappingsOverride) }

// IsParent reports whether a queue has children, or creates them on demand.
func (p Properties) IsParent(path string) bool {
	return len(p.childNames(path)) > 0 || p.CreatesChildren(path)
}

func (p Properties) childNames(path string) []string { return SplitList(p.Get(path, KeyQueues)) }

// IsStopped reports whether the value of a [KeyState] is STOPPED.
func IsStopped(state string) bool { return isWord(state, string(api.QueueStopped)) }

// IsLeafPolicy reports whether a [KeyOrderingPolicy], in lower case, orders the applications of a leaf.
func IsLeafPolicy(policy string) bool { return policy == "fifo" || policy == "fair" }

// IsParentPolicy reports whether a [KeyOrderingPolicy], in lower case, orders the children of a parent.
func IsParentPolicy(policy string) bool { return strings.HasSuffix(policy, "utilization") }

func isWord(value, word string) bool { return strings.EqualFold(strings.TrimSpace(value), word) }

// SplitList reads a value that is a list with commas, without its padding and empty items.
func SplitList(value string) []string {
	var items []string
	for item := range strings.SplitSeq(value, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}
