package hadoop

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The keys of a queue that Hadoop itself acts on during a change.
const (
	keyChildren = "queues"
	keyState    = "state"
	keyOrdering = "ordering-policy"
)

// confKeys is a scheduler's configuration, by full key. No value is empty.
type confKeys map[string]string

func confKeysOf(conf api.SchedulerConf) confKeys {
	keys := conf.Map()
	maps.DeleteFunc(keys, func(_, value string) bool { return value == "" })
	return keys
}

func queueKey(queue, key string) string { return api.ConfPrefix + queue + "." + key }

func (k confKeys) set(name, value string) {
	if k[name] = value; value == "" {
		delete(k, name)
	}
}

func (k confKeys) is(name, word string) bool {
	return strings.EqualFold(strings.TrimSpace(k[name]), word)
}

// children returns the paths of the queues that are declared directly below one.
func (k confKeys) children(queue string) []string {
	var paths []string
	for name := range strings.SplitSeq(k[queueKey(queue, keyChildren)], ",") {
		if name = strings.TrimSpace(name); name != "" {
			paths = append(paths, queue+"."+name)
		}
	}
	return paths
}

// tree returns a queue and all that are declared below it, each after its parent.
func (k confKeys) tree(queue string) []string {
	paths := []string{queue}
	for _, child := range k.children(queue) {
		paths = append(paths, k.tree(child)...)
	}
	return paths
}

func (k confKeys) has(queue string) bool {
	parent, _ := api.SplitQueuePath(queue)
	return queue == api.RootQueue || (parent != "" && k.has(parent) && slices.Contains(k.children(parent), queue))
}

// isParent counts a queue whose children Hadoop creates on demand.
func (k confKeys) isParent(queue string) bool {
	return len(k.children(queue)) > 0 ||
		k.is(queueKey(queue, "auto-create-child-queue.enabled"), "true") || k.is(queueKey(queue, "auto-queue-creation-v2.enabled"), "true")
}

// stopped reports whether a queue is to be stopped, itself or through one above it.
func (k confKeys) stopped(queue string) bool {
	for ; queue != ""; queue, _ = api.SplitQueuePath(queue) {
		if k.is(queueKey(queue, keyState), string(api.QueueStopped)) {
			return true
		}
	}
	return false
}

// setChildren also clears the ordering policy of a leaf that becomes a parent, or the reverse, as both servers do.
func (k confKeys) setChildren(queue string, paths []string) {
	if (len(k.children(queue)) == 0) != (len(paths) == 0) {
		delete(k, queueKey(queue, keyOrdering))
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		_, names[i] = api.SplitQueuePath(path)
	}
	k.set(queueKey(queue, keyChildren), strings.Join(names, ","))
}

// with returns the keys as u ought to leave them.
func (k confKeys) with(u api.ConfUpdate) (confKeys, error) {
	next := maps.Clone(k)
	for _, queue := range u.Remove {
		parent, _ := api.SplitQueuePath(queue)
		if parent == "" || !next.has(queue) {
			return nil, api.Errorf(api.CodeInvalid, "remove-queue", "there is no queue %q below root to remove; check the path", queue)
		}
		next.setChildren(parent, slices.DeleteFunc(next.children(parent), func(path string) bool { return path == queue }))
		maps.DeleteFunc(next, func(name, _ string) bool { return strings.HasPrefix(name, queueKey(queue, "")) })
	}
	for _, add := range u.Add {
		parent, _ := api.SplitQueuePath(add.Path)
		switch {
		case next.has(add.Path):
			return nil, api.Errorf(api.CodeInvalid, "add-queue", "the queue %s exists already; update it, or choose another name", add.Path)
		case !next.has(parent):
			return nil, api.Errorf(api.CodeInvalid, "add-queue", "%q has no parent; give a full path, and add the parent first", add.Path)
		}
		next.setChildren(parent, append(next.children(parent), add.Path))
		delete(next, queueKey(add.Path, keyState)) // which an earlier queue of this name may have left
		next.edit(add)
	}
	for _, queue := range u.Remove { // one child in the place of another leaves a parent a parent
		if parent, _ := api.SplitQueuePath(queue); len(next.children(parent)) > 0 && !slices.Contains(u.Remove, parent) {
			next.set(queueKey(parent, keyOrdering), k[queueKey(parent, keyOrdering)])
		}
	}
	for _, update := range u.Update {
		switch {
		case next.has(update.Path):
			next.edit(update)
		case !k.has(update.Path): // one that u removes may be stopped by it too
			return nil, api.Errorf(api.CodeInvalid, "update-queue", "there is no queue %q; add it, or check the path", update.Path)
		}
	}
	for name, value := range u.Global {
		next.set(name, value)
	}
	return next, nil
}

func (k confKeys) edit(u api.QueueUpdate) {
	for key, value := range u.Params {
		k.set(queueKey(u.Path, key), value)
	}
}

// differences returns the names whose values differ, sorted.
func (k confKeys) differences(other confKeys) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(k)), maps.Keys(other))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return k[name] == other[name] })
}
