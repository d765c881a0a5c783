package queue

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// globalScope stands for the global keys where a queue's path stands for that queue's.
const globalScope = ""

// section is what one resource wants of one scope. It owns every key of its
// table, so that an absent one must stay absent, and the other keys that it holds.
type section struct {
	table *settingTable
	keys  confKeys
	// at is the object whose attributes the keys are from.
	at path.Path
	// declared says that the queue exists because of the resource.
	declared bool
}

func (s section) owns(key string) bool {
	_, held := s.keys[key]
	return held || (s.table != nil && s.table.row(key) != nil)
}

// observe returns the stored keys that s owns, spelled as s would write them.
// A value that its attribute cannot express counts as absent, unless s holds it.
func (s section) observe(stored confKeys) confKeys {
	keys := confKeys{}
	for key, text := range stored {
		if !s.owns(key) {
			continue
		}
		if row := s.table.row(key); row != nil && text != s.keys[key] {
			var err error
			text, err = row.respell(text)
			if err != nil {
				continue
			}
		} else if sameProperty(key, text, s.keys[key]) {
			text = s.keys[key]
		}
		if text != "" {
			keys[key] = text
		}
	}
	return keys
}

// layout is what one resource wants of the scheduler's configuration. The zero
// value, which wants nothing, is the layout of a resource that does not exist.
type layout struct {
	sections map[string]section // by scope
	// under is the queue whose descendants all belong to the resource, if there is one.
	under string
	// unknown says that which queues the resource wants is not known yet.
	unknown bool
}

// queues returns the paths of the declared queues, each after its parent.
func (l layout) queues() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.sections)), func(scope string) bool { return !l.sections[scope].declared })
}

// storedConf is the server's configuration, split by scope.
type storedConf struct {
	api.SchedulerConf
	keys map[string]confKeys
	// children has an entry for every queue that exists.
	children map[string][]string
}

// splitConf gives each key to the deepest queue that it can belong to. The
// queues of planned count too, since a key may outlive a queue of the same name.
func splitConf(conf api.SchedulerConf, planned layout) storedConf {
	s := storedConf{SchedulerConf: conf, keys: map[string]confKeys{globalScope: {}}, children: map[string][]string{}}
	all := conf.Map()
	for todo := []string{api.RootQueue}; len(todo) > 0; todo = todo[1:] {
		queue := todo[0]
		s.keys[queue], s.children[queue] = confKeys{}, nil
		for _, name := range splitList(all[fullKey(queue, keyChildren)]) {
			s.children[queue] = append(s.children[queue], queue+"."+name)
		}
		todo = append(todo, s.children[queue]...)
	}
	for scope := range planned.sections {
		s.keys[scope] = confKeys{}
	}
	for name, value := range all {
		scope, key := s.locate(name)
		s.keys[scope][key] = value
	}
	return s
}

// locate is the reverse of [fullKey].
func (s storedConf) locate(name string) (scope, key string) {
	if rest, ok := strings.CutPrefix(name, api.ConfPrefix); ok {
		for scope := parentOf(rest); scope != globalScope; scope = parentOf(scope) {
			if s.keys[scope] != nil {
				return scope, rest[len(scope)+1:]
			}
		}
	}
	return globalScope, name
}

func (s storedConf) has(queue string) bool {
	_, ok := s.children[queue]
	return ok
}

// below returns the descendants of a queue, each after its parent.
func (s storedConf) below(queue string) []string {
	var found []string
	for _, child := range s.children[queue] {
		found = append(append(found, child), s.below(child)...)
	}
	return found
}

// with returns the queues and keys as u would leave them.
func (s storedConf) with(u api.ConfUpdate) storedConf {
	next := storedConf{SchedulerConf: s.SchedulerConf, keys: maps.Clone(s.keys), children: maps.Clone(s.children)}
	for _, top := range u.Remove {
		parent := parentOf(top)
		next.children[parent] = slices.DeleteFunc(slices.Clone(next.children[parent]), func(child string) bool { return child == top })
		for _, queue := range append(s.below(top), top) {
			delete(next.children, queue)
			delete(next.keys, queue)
		}
	}
	for _, add := range u.Add {
		parent := parentOf(add.Path)
		next.children[parent], next.children[add.Path] = append(slices.Clip(next.children[parent]), add.Path), nil
	}
	for _, edit := range slices.Concat(u.Add, u.Update, []api.QueueUpdate{{Path: globalScope, Params: u.Global}}) {
		keys := confKeys{}
		maps.Copy(keys, next.keys[edit.Path])
		maps.Copy(keys, edit.Params)
		maps.DeleteFunc(keys, func(_, value string) bool { return value == "" })
		next.keys[edit.Path] = keys
	}
	return next
}

func fullKey(scope, key string) string {
	if scope == globalScope {
		return key
	}
	return api.ConfPrefix + scope + "." + key
}

func parentOf(queue string) string {
	parent, _ := api.SplitQueuePath(queue)
	return parent
}

// isBelow reports whether queue is a descendant of ancestor.
func isBelow(queue, ancestor string) bool { return strings.HasPrefix(queue, ancestor+".") }
