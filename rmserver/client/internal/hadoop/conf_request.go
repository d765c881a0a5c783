package hadoop

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// confRequest is a change in the form that Hadoop carries out faithfully. It speaks of
// queues wherever it can, since a cluster may let a queue's administrator change only those.
type confRequest struct {
	api.ConfUpdate
	Global struct {
		Entry []globalEntry `json:"entry,omitempty"`
	} `json:"global-updates,omitzero"`
}

// globalEntry deletes its key by having no value. Hadoop would store an empty one.
type globalEntry struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

// newConfRequest returns the request that removes and adds the queues that shape
// does, and leaves exactly the keys of to.
func newConfRequest(shape api.ConfUpdate, from, to confKeys) (confRequest, error) {
	var r confRequest
	r.Remove = slices.Clone(shape.Remove)
	// The removal of root.a.b wipes the list of root.a_b's children, so those must go first.
	// For the same reason a queue goes before its parent.
	dotsLast := func(path string) string { return strings.ReplaceAll(path, ".", "\xfe") + "\xff" }
	slices.SortFunc(r.Remove, func(a, b string) int { return strings.Compare(dotsLast(a), dotsLast(b)) })
	for _, add := range shape.Add {
		r.Add = append(r.Add, api.QueueUpdate{Path: add.Path})
	}
	reshaped, err := from.with(r.ConfUpdate)
	if err != nil {
		return r, err
	}

	names := slices.Concat(reshaped.differences(to), wipedBy(r.Remove, to))
	for _, add := range r.Add {
		if name := queueKey(add.Path, keyState); from[name] != "" {
			names = append(names, name)
		}
		// Hadoop clears the policy whenever the new queue is the only child.
		parent, _ := api.SplitQueuePath(add.Path)
		if name := queueKey(parent, keyOrdering); to[name] != "" && len(r.Remove) > 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	edits := map[string]api.Entries{}
	for _, name := range slices.Compact(names) {
		queue := queueOfKey(name, from, to)
		if queue == "" {
			r.Global.Entry = append(r.Global.Entry, globalEntry{name, to[name]})
			continue
		}
		if edits[queue] == nil {
			edits[queue] = api.Entries{}
		}
		edits[queue][strings.TrimPrefix(name, queueKey(queue, ""))] = to[name]
	}
	for _, queue := range slices.Sorted(maps.Keys(edits)) {
		r.Update = append(r.Update, api.QueueUpdate{Path: queue, Params: edits[queue]})
	}
	return r, nil
}

// wipedBy returns the keys that Hadoop would delete along with the queues. It takes
// a path for a pattern, whose dots match any character, and finds it anywhere in a key.
func wipedBy(removed []string, keys confKeys) (names []string) {
	for _, queue := range removed {
		pattern := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(queue), `\.`, ".") + `\.`)
		for name := range keys {
			if pattern.MatchString(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// queueOfKey returns the deepest queue that a key belongs to, or "" for a global key.
func queueOfKey(name string, from, to confKeys) string {
	rest, ok := strings.CutPrefix(name, api.ConfPrefix)
	if !ok {
		return ""
	}
	queue, _ := api.SplitQueuePath(rest)
	for queue != "" && !from.has(queue) && !to.has(queue) {
		queue, _ = api.SplitQueuePath(queue)
	}
	return queue
}
