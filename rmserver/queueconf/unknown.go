package queueconf

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// judgeUnknownOnQueue keeps the key of a missing queue, and refuses any other.
// q is the deepest queue that the key names, and name is the rest of the key.
func judgeUnknownOnQueue(s *section, q *Queue, name string) {
	switch step, _, nested := strings.Cut(name, "."); {
	case clusterNames.knows(global + name):
		s.invalid(name, "this is a setting of the whole cluster; give it as %s", global+name)
	case clusterNames.knows(name):
		s.invalid(name, "this is a setting of the whole cluster; give it as %s", name)
	case nested && step != "" && !queueNames.resembles(name):
		s.ignore(name, "there is no queue %s.%s", q.Path, step)
	default:
		refuseUnknown(s, queueNames, name)
	}
}

// judgeUnknownOnCluster keeps a queue's key whose path does not start with root,
// since Ambari writes one into every file, and refuses any other.
func judgeUnknownOnCluster(s *section, key string) {
	rest, prefixed := strings.CutPrefix(key, global)
	switch _, last := api.SplitQueuePath(rest); {
	case clusterNames.knows(global + key):
		s.invalid(key, "a setting of the cluster needs its full key; give it as %s", global+key)
	case queueNames.knows(rest):
		s.invalid(key, "this is a setting of one queue; give it with the queue's path, as in %s", queueKey(defaultQueuePath, rest))
	case prefixed && queueNames.knows(last) && !clusterNames.resembles(key):
		s.ignore(key, "a queue's key has its full path, and so starts with %s%s", global, api.RootQueue)
	default:
		refuseUnknown(s, clusterNames, key)
	}
}

func refuseUnknown(s *section, names *vocabulary, name string) {
	like, seen := s.found.nearest[name]
	if !seen {
		if like = names.nearest(name); s.found.thorough && s.prefix != "" { // queues repeat their mistakes
			s.found.nearest[name] = like
		}
	}
	if like != "" {
		s.invalid(name, "there is no such key; the nearest is %s", s.prefix+like)
	} else {
		s.invalid(name, "there is no such key, and none like it; remove it, or see the guide to the scheduler's keys")
	}
}
