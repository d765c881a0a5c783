package confimport

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Module is the resources that stand for a configuration.
type Module struct {
	// Notes are about single keys. In HCL each also stands as a comment beside its key.
	Notes []string
	// Queues are the paths of the tree's queues.
	Queues []string

	resources []resource
}

type resource struct {
	kind, name, id string
	body           object
}

// converter holds what is known of a source while its resources are built.
type converter struct {
	*Source
	module *Module
	notes  map[string][]string // by full key
}

// Convert returns one yarn_queue_tree, and a yarn_scheduler_settings if there are
// any. An error is a [*queueconf.FileError].
func (s *Source) Convert() (*Module, error) {
	t, err := s.tree()
	if err != nil {
		return nil, err
	}
	c := converter{s, &Module{}, review(s, t)}
	mappingKeys, schedulerKeys := &scope{}, &scope{}
	for _, key := range t.cluster.keys {
		if a, _ := queueconf.MappingAttributes.Find(key); a != nil {
			mappingKeys.keys = append(mappingKeys.keys, key)
		} else {
			schedulerKeys.keys = append(schedulerKeys.keys, key)
		}
	}

	body, err := c.treeBody(t, mappingKeys)
	if err != nil {
		return nil, err
	}
	settings, err := c.convert(schedulerKeys, queueconf.SchedulerAttributes, true)
	if err != nil {
		return nil, err
	}
	if settings.isEmpty() { // its comments need a place
		body = append(body, settings...)
	}
	c.module.resources = []resource{{"yarn_queue_tree", "all", api.RootQueue, body}}
	if !settings.isEmpty() {
		c.module.resources = append(c.module.resources, resource{"yarn_scheduler_settings", "cluster", "cluster", settings})
	}
	return c.module, nil
}

// treeBody returns the attributes of the yarn_queue_tree.
func (c converter) treeBody(t *tree, mappingKeys *scope) (object, error) {
	root, err := c.convert(t.queues[0], queueconf.QueueAttributes, true)
	if err != nil {
		return nil, err
	}
	if !root.isEmpty() { // otherwise it is only comments
		root = object{{name: "parent_settings", value: root}}
	}
	var queues object
	for _, q := range t.queues[1:] {
		entry, err := c.convert(q, queueconf.QueueAttributes, true)
		if err != nil {
			return nil, err
		}
		queues = append(queues, field{name: q.path, quoted: true, value: entry})
		c.module.Queues = append(c.module.Queues, q.path)
	}
	mappings, err := c.convert(mappingKeys, queueconf.MappingAttributes, false)
	return slices.Concat(root, object{{name: "queues", value: queues}}, mappings), err
}

// convert returns the attributes for q's keys, in the order of table, and then its
// properties, if it can have any. A key that is left out becomes a comment.
func (c converter) convert(q *scope, table queueconf.Attributes, hasProperties bool) (object, error) {
	typed := make(object, len(table))
	var properties object
	omitted := object{{comments: c.collectNotes(q.fullKey(queueconf.KeyQueues))}}
	for _, key := range q.keys {
		prop := c.properties[q.fullKey(key)]
		a, entry := table.Find(key)
		value, expressible, err := c.read(prop, a)
		if err != nil {
			return nil, err
		}
		omit := func(why string) {
			omitted = append(omitted, field{comments: []string{fmt.Sprintf("%s = %s is left out: %s.", key, quote(prop.Value), why)}})
		}
		switch i := slices.Index(table, a); {
		case prop.Value == "" || expressible && value == nil:
			omit("it means the same as not set")
		case q.path == api.RootQueue && (key == queueconf.KeyCapacity || key == queueconf.KeyMaxCapacity):
			omit("root always has the whole cluster")
		case !expressible && !hasProperties:
			omit("its attribute cannot express it, so it stays as it is")
		case !expressible:
			properties = append(properties, field{name: key, quoted: true, value: prop.Value, comments: c.collectNotes(prop.Name)})
		case a.IsMap():
			entries, _ := typed[i].value.(object)
			entries = append(entries, field{name: entry, quoted: true, value: hclValue(value), comments: c.collectNotes(prop.Name)})
			typed[i] = field{name: a.Name, value: entries}
		default:
			typed[i] = field{name: a.Name, value: hclValue(value), comments: c.collectNotes(prop.Name)}
		}
	}
	if len(properties) > 0 {
		properties = object{{name: "properties", value: properties}}
	}
	isBlank := func(f field) bool { return f.name == "" && len(f.comments) == 0 }
	return slices.DeleteFunc(slices.Concat(typed, properties, omitted), isBlank), nil
}

// read returns a property as the value of its attribute, which is nil for a key that has none.
// It gives a [*queueconf.FileError] for a value that the file should not hold, and never for one that a server holds.
func (c converter) read(prop queueconf.FileProperty, a *queueconf.Attribute) (value any, expressible bool, err error) {
	if a == nil {
		return nil, false, nil
	}
	value, parseErr := a.Parse(prop.Value)
	if !c.stored {
		if err := checkResolved(prop); err != nil {
			return nil, false, err
		}
		if parseErr != nil && !queueconf.IsInexpressible(parseErr) {
			return nil, false, queueconf.FileErrorf(prop.Line, "%s: %v", prop.Name, parseErr)
		}
	}
	return value, parseErr == nil, nil
}

// collectNotes returns the notes on a key, and adds them to the module's.
func (c converter) collectNotes(key string) []string {
	for _, note := range c.notes[key] {
		c.module.Notes = append(c.module.Notes, queueconf.FileErrorf(c.properties[key].Line, "%s: %s", key, note).Error())
	}
	return c.notes[key]
}
