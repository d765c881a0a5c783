package queue

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// section is what one resource wants of one scope, which is a queue's path or [queueconf.Global].
// It owns the keys that it holds, and every key of its table: one that it lacks must stay absent.
type section struct {
	table *settingTable
	keys  keyValues
	// at is the object whose attributes the keys are from.
	at path.Path
	// declared says that the queue exists because of the resource.
	declared bool
}

func (s section) owns(key string) bool {
	_, held := s.keys[key]
	return held || (s.table != nil && s.table.attributeOf(key) != nil)
}

// observe returns the stored keys that s owns, spelled as s would write them.
// A value that its attribute cannot express counts as absent, unless s holds it.
func (s section) observe(stored keyValues) keyValues {
	keys := keyValues{}
	for key, text := range stored {
		if !s.owns(key) {
			continue
		}
		if a := s.table.attributeOf(key); a != nil && text != s.keys[key] {
			text, _ = a.Normalize(text)
		} else if sameProperty(key, text, s.keys[key]) {
			text = s.keys[key]
		}
		if text != "" {
			keys[key] = text
		}
	}
	return keys
}

// desiredConf is what one resource wants of the scheduler's configuration. The zero
// value, which wants nothing, stands for a resource that does not exist.
type desiredConf struct {
	sections map[string]section // by scope
	// treeParent is the queue whose descendants all belong to the resource, if there is one.
	treeParent string
	// renames holds those that are still to be made, and finishedRenames those that an earlier apply made.
	renames, finishedRenames renames
	// unknown says that which queues the resource wants is not known yet.
	unknown bool
}

// queues returns the paths of the declared queues, each after its parent.
func (d desiredConf) queues() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.sections)), func(scope string) bool { return !d.sections[scope].declared })
}

// children returns the declared queues directly below parent.
func (d desiredConf) children(parent string) []string {
	return slices.DeleteFunc(d.queues(), func(queue string) bool { return queueconf.Parent(queue) != parent })
}

// subtree returns top and the declared queues below it.
func (d desiredConf) subtree(top string) []string {
	return slices.DeleteFunc(d.queues(), func(queue string) bool { return !queueconf.IsWithin(queue, top) })
}

// properties returns the configuration of a cluster that has nothing but what d wants.
func (d desiredConf) properties() queueconf.Properties {
	var u api.ConfUpdate
	for _, scope := range slices.Sorted(maps.Keys(d.sections)) {
		s := d.sections[scope]
		switch update := (api.QueueUpdate{Path: scope, Params: api.Entries(s.keys)}); {
		case scope == queueconf.Global:
			u.Global = update.Params
		case s.declared:
			u.Add = append(u.Add, update)
		default:
			u.Update = append(u.Update, update)
		}
	}
	return queueconf.Properties{}.With(u)
}
