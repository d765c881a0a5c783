package queueconf

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// checkUnknownQueueKey keeps the key of a missing queue, and refuses any other.
// r reads the deepest queue that the key names, and name is the rest of the key.
func checkUnknownQueueKey(r *reader, name string) {
	switch segment, _, nested := strings.Cut(name, "."); {
	case clusterKeys.has(confPrefix + name):
		r.invalid(name, "this is a setting of the whole cluster; give it as %s", confPrefix+name)
	case clusterKeys.has(name):
		r.invalid(name, "this is a setting of the whole cluster; give it as %s", name)
	case nested && segment != "" && !queueKeys.resembles(name):
		r.ignore(name, "there is no queue %s.%s", r.path, segment)
	default:
		refuseUnknown(r, queueKeys, name)
	}
}

// checkUnknownClusterKey keeps a queue's key whose path does not start with root,
// since Ambari writes one into every file, and refuses any other.
func checkUnknownClusterKey(r *reader, key string) {
	rest, prefixed := strings.CutPrefix(key, confPrefix)
	switch _, last := api.SplitQueuePath(rest); {
	case clusterKeys.has(confPrefix + key):
		r.invalid(key, "a setting of the cluster needs its full key; give it as %s", confPrefix+key)
	case queueKeys.has(rest):
		r.invalid(key, "this is a setting of one queue; give it with the queue's path, as in %s", Key(DefaultQueue, rest))
	case prefixed && queueKeys.has(last) && !clusterKeys.resembles(key):
		r.ignore(key, "a queue's key has its full path, and so starts with %s%s", confPrefix, api.RootQueue)
	default:
		refuseUnknown(r, clusterKeys, key)
	}
}

func refuseUnknown(r *reader, known *keySet, name string) {
	suggestion, cached := r.problems.suggestions[name]
	if !cached {
		suggestion = known.nearest(name)
	}
	if r.problems.collectAll && r.path != Global { // many queues often have the same mistake
		r.problems.suggestions[name] = suggestion
	}
	if suggestion != "" {
		r.invalid(name, "there is no such key; the nearest is %s", Key(r.path, suggestion))
	} else {
		r.invalid(name, "there is no such key, and none like it; remove it, or see the guide to the scheduler's keys")
	}
}
