package hadoop

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/rest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// confRequest is a change in the form that Hadoop carries out correctly. It puts keys under
// their queue wherever it can, since a cluster may let a queue's administrator change only that queue.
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

// putConf sends one request, which removes and adds the queues that shape does, and leaves exactly the keys of to.
func (b *Backend) putConf(ctx context.Context, shape api.ConfUpdate, from, to queueconf.Properties) error {
	request := transport.Request{Method: http.MethodPut, Path: rest.ConfRoute, Body: newConfRequest(shape, from, to)}
	_, _, err := b.conn.Send(ctx, request)
	if api.CodeOf(err) == "" {
		return err
	}
	// If a reply was lost, Hadoop has made the change and refused its repetition.
	if conf, readErr := b.readConf(ctx); readErr == nil && !maps.Equal(from, to) {
		current := queueconf.PropertiesOf(conf)
		if !slices.ContainsFunc(from.Diff(to), func(key string) bool { return current[key] != to[key] }) {
			return nil
		}
	}
	return explainConfRefusal(err, shape)
}

func newConfRequest(shape api.ConfUpdate, from, to queueconf.Properties) confRequest {
	var r confRequest
	// The removal of root.a.b wipes the list of root.a_b's children, so those must go first.
	// For the same reason a queue goes before its parent.
	dotsLast := func(path string) string { return strings.ReplaceAll(path, ".", "\xfe") + "\xff" }
	r.Remove = slices.SortedFunc(slices.Values(shape.Remove), func(a, b string) int {
		return strings.Compare(dotsLast(a), dotsLast(b))
	})
	for _, add := range shape.Add {
		r.Add = append(r.Add, api.QueueUpdate{Path: add.Path})
	}

	fromTree, toTree := from.Tree(), to.Tree()
	edits := map[string]api.Entries{}
	for _, key := range keysToWrite(r.ConfUpdate, from, to) {
		queue, name := queueconf.SplitKey(key, func(path string) bool { return fromTree.Has(path) || toTree.Has(path) })
		if queue == queueconf.Global {
			r.Global.Entry = append(r.Global.Entry, globalEntry{key, to[key]})
			continue
		}
		if edits[queue] == nil {
			edits[queue] = api.Entries{}
		}
		edits[queue][name] = to[key]
	}
	for _, queue := range slices.Sorted(maps.Keys(edits)) {
		r.Update = append(r.Update, api.QueueUpdate{Path: queue, Params: edits[queue]})
	}
	return r
}

// keysToWrite returns the keys that may not be as to has them once Hadoop has removed and added
// the queues of shape, sorted. Beside the differences, those are the keys that Hadoop treats
// otherwise than [queueconf.Properties.With] does.
func keysToWrite(shape api.ConfUpdate, from, to queueconf.Properties) []string {
	keys := slices.Concat(from.With(shape).Diff(to), wipedBy(shape.Remove, to))
	for _, add := range shape.Add {
		// Hadoop keeps what an earlier queue of this name left.
		for _, name := range []string{queueconf.KeyState, queueconf.KeyQueues} {
			if from.Get(add.Path, name) != "" {
				keys = append(keys, queueconf.Key(add.Path, name))
			}
		}
		// Hadoop clears the policy whenever the new queue is the only child.
		if key := queueconf.Key(queueconf.Parent(add.Path), queueconf.KeyOrderingPolicy); to[key] != "" && len(shape.Remove) > 0 {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// wipedBy returns the keys that Hadoop would delete along with the queues. It takes
// a path for a pattern, whose dots match any character, and finds it anywhere in a key.
func wipedBy(removed []string, props queueconf.Properties) []string {
	var keys []string
	for _, queue := range removed {
		pattern := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(queue), `\.`, ".") + `\.`)
		for key := range props {
			if pattern.MatchString(key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
