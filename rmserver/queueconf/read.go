package queueconf

import (
	"reflect"
	"slices"
)

// A reading resolves a configuration. It goes over only what a change can have affected.
type reading struct {
	*Config
	old      *Config
	found    *findings
	defaults queueDefaults
	// dealt has the keys of each queue whose keys have changed, and under nil the cluster's.
	dealt map[*Queue][]string
}

// resolve is read, with the first fault as an error.
func resolve(props map[string]string, t tree, old *Config, touched []string) (*Config, error) {
	found := &findings{}
	c := read(props, t, old, touched, found)
	if found.err != nil {
		return nil, found.err
	}
	return c, nil
}

// read takes over props and t. touched names every key that has been set or deleted since old.
func read(props map[string]string, t tree, old *Config, touched []string, found *findings) *Config {
	r := reading{Config: &Config{Properties: props, tree: t}, old: old, found: found}
	r.deal(touched)
	keys, clusterChanged := r.dealt[nil]
	if !clusterChanged {
		keys = old.keys
	}
	cluster := r.sectionOf(nil, keys)
	r.readCluster(cluster)
	r.defaults = readQueueDefaults(cluster, r.MinAllocation)
	r.Root = r.readBranch(t.root(), nil, clusterChanged)
	r.readMappings(cluster)
	r.source = source{keys, cluster.warnings}
	return r.Config
}

// deal hands the touched keys to their owners, together with those that the owners had.
func (r *reading) deal(touched []string) {
	r.dealt = map[*Queue][]string{}
	loose := slices.Clone(touched)
	reopen := func(q *Queue, had []string) {
		if _, done := r.dealt[q]; !done {
			r.dealt[q], loose = nil, append(loose, had...)
		}
	}
	for _, key := range touched {
		switch q, name := r.tree.owner(key); {
		case q == nil:
			reopen(nil, r.old.keys)
		case name == keyQueues: // a new queue takes over the keys with its path, which any ancestor may have held
			for _, above := range r.tree.along(key) {
				reopen(above, above.keys)
			}
		default:
			reopen(q, q.keys)
		}
	}
	slices.Sort(loose)
	for _, key := range slices.Compact(loose) {
		if r.Properties[key] != "" {
			q, _ := r.tree.owner(key)
			r.dealt[q] = append(r.dealt[q], key)
		}
	}
}

// readBranch brings q and the queues below it up to date, and returns q or its copy.
// inherits says that something above q has changed.
func (r *reading) readBranch(q, parent *Queue, inherits bool) *Queue {
	keys, dealt := r.dealt[q]
	if !dealt {
		keys = q.keys
	}
	if q == r.old.Queue(q.Path) {
		if !dealt && !inherits {
			return q
		}
		q = r.tree.own(q)
	}
	if was := q.Settings; dealt || inherits || was == nil {
		s := r.sectionOf(q, keys)
		q.read(s, parent, r.defaults)
		q.source = source{keys, s.warnings}
		inherits = inherits || !q.IsLeaf() && !reflect.DeepEqual(was, q.Settings)
	}
	q.height, q.aclsNameGroups = 0, len(q.SubmitACL.Groups)+len(q.AdminACL.Groups) > 0
	for i, child := range q.Children {
		child = r.readBranch(child, q, inherits)
		q.Children[i], q.height, q.aclsNameGroups = child, max(q.height, child.height+1), q.aclsNameGroups || child.aclsNameGroups
	}
	return q
}

// sectionOf gathers the honoured keys of a queue, or with nil of the cluster, and judges the others.
func (r *reading) sectionOf(q *Queue, keys []string) *section {
	s, names := &section{found: r.found}, clusterNames
	if q != nil {
		s.prefix, names = q.Key(""), queueNames
	}
	for _, key := range keys {
		if r.found.err != nil && !r.found.thorough {
			break // looking for the nearest name is too slow to do for every key
		}
		name, value := key[len(s.prefix):], r.Properties[key]
		switch rule, known := names.find(name); {
		case !known && q == nil:
			judgeUnknownOnCluster(s, key)
		case !known:
			judgeUnknownOnQueue(s, q, name)
		case rule != nil:
			rule.judge(s, q, name, value)
		default:
			s.add(name, value)
		}
	}
	return s
}
