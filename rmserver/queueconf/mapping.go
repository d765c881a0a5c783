package queueconf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	defaultQueue     = "default"
	defaultQueuePath = api.RootQueue + "." + defaultQueue
)

// The variables of a mapping.
const (
	varUser           = "%user"
	varPrimaryGroup   = "%primary_group"
	varSecondaryGroup = "%secondary_group"
)

// A mapping is one rule of queue-mappings.
type mapping struct {
	text    string // as it was written
	byGroup bool
	source  string
	// The target is a fixed queue, steps that start with a variable, or the
	// first followed by the second.
	fixed string
	steps []string
}

func parseMapping(text string) (mapping, error) {
	parts := strings.Split(text, ":")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	kind := strings.ToLower(parts[0])
	if len(parts) != 3 || kind != "u" && kind != "g" || parts[1] == "" {
		return mapping{}, fmt.Errorf("%q is not a mapping; write u:USER:QUEUE or g:GROUP:QUEUE, with commas between mappings", text)
	}
	m := mapping{text: text, byGroup: kind == "g", source: parts[1]}
	if strings.HasPrefix(m.source, "%") && (m.byGroup || m.source != varUser) {
		return mapping{}, fmt.Errorf("in %q: %s matches nobody; give a name, or u:%s for every user", text, m.source, varUser)
	}
	var fixed []string
	for step := range strings.SplitSeq(parts[2], ".") {
		isVariable := step == varUser || step == varPrimaryGroup || step == varSecondaryGroup
		if err := api.ValidateQueueName(step); err != nil && !isVariable {
			return mapping{}, fmt.Errorf("in %q: %w, or one of %s, %s and %s", text, err, varUser, varPrimaryGroup, varSecondaryGroup)
		}
		if isVariable || len(m.steps) > 0 {
			m.steps = append(m.steps, step)
		} else {
			fixed = append(fixed, step)
		}
	}
	m.fixed = strings.Join(fixed, ".")
	return m, nil
}

func (c *Config) readMappings(s *section) {
	c.mappingsOverride = s.flag(keyMappingsOverride, false)
	for _, text := range splitList(s.text(keyMappings)) {
		m, err := parseMapping(text)
		if err != nil {
			s.invalid(keyMappings, "%v", err)
			return
		}
		c.mappings = append(c.mappings, m)
		switch q := c.tree.lookup(m.fixed); {
		case m.fixed == "":
		case q == nil && c.tree.hasName(m.fixed):
			s.invalid(keyMappings, "in %q: several queues are named %s; give a full path: %s", text, m.fixed, somePaths(c.tree.named(m.fixed)))
		case q == nil:
			s.warn(keyMappings, "%s is passed over: there is no queue %s", text, m.fixed)
		case len(m.steps) == 0 && !q.IsLeaf():
			s.invalid(keyMappings, "%s sends applications to %s, which cannot take them as a parent; change the mapping to a leaf in the same request", text, q.Path)
		case len(m.steps) > 0 && q.IsLeaf():
			s.warn(keyMappings, "%s is passed over: %s has no children, and rmserver does not create queues by itself", text, q.Path)
		}
	}
}

// NeedsGroups reports whether [Config.Place] or an ACL can depend on the user's groups.
func (c *Config) NeedsGroups() bool {
	return c.Root.aclsNameGroups || slices.ContainsFunc(c.mappings, func(m mapping) bool {
		return m.byGroup || slices.Contains(m.steps, varPrimaryGroup) || slices.Contains(m.steps, varSecondaryGroup)
	})
}

// Place returns the leaf for a submission. The first of groups is the user's
// primary one, and requested is "" if the submission names no queue. Place does
// not check that the leaf is running or has room.
func (c *Config) Place(user string, groups []string, requested string) (*Queue, error) {
	undecided := requested == "" || requested == defaultQueue
	if undecided || c.mappingsOverride {
		for _, m := range c.mappings {
			if q := m.place(&c.tree, user, groups); q != nil {
				return q, nil
			}
		}
	}
	if undecided {
		if q := c.Queue(defaultQueuePath); q != nil && q.IsLeaf() {
			return q, nil
		}
		if requested == "" && !c.tree.hasName(defaultQueue) {
			return nil, api.Errorf(api.CodeUnknownQueue, "queue", "no queue was given, no mapping applies and there is no queue named default; choose one of %s", somePaths(c.Root.leaves()))
		}
		requested = defaultQueue
	}
	q, err := c.Resolve(requested)
	if err == nil && !q.IsLeaf() {
		return nil, api.Errorf(api.CodeUnknownQueue, "queue", "%s is a parent, and only a leaf takes applications; choose one of %s", q.Path, somePaths(q.leaves()))
	}
	return q, err
}

func (q *Queue) leaves() []*Queue {
	return slices.DeleteFunc(q.branch(), func(q *Queue) bool { return !q.IsLeaf() })
}

// place returns nil if m is not about this user or leads to no leaf.
func (m mapping) place(t *tree, user string, groups []string) *Queue {
	if m.byGroup && !slices.Contains(groups, m.source) || !m.byGroup && m.source != varUser && m.source != user {
		return nil
	}
	values := map[string]string{varUser: user}
	if len(groups) > 0 {
		values[varPrimaryGroup], groups = groups[0], groups[1:]
	}
	if !slices.Contains(m.steps, varSecondaryGroup) {
		return m.target(t, values)
	}
	for _, group := range groups {
		values[varSecondaryGroup] = group
		if q := m.target(t, values); q != nil {
			return q
		}
	}
	return nil
}

func (m mapping) target(t *tree, values map[string]string) *Queue {
	q := t.lookup(m.fixed)
	for i, name := range m.steps {
		if strings.HasPrefix(name, "%") {
			// Hadoop's spelling, which also keeps a name from being read as a path.
			name = strings.ReplaceAll(values[name], ".", "_dot_")
		}
		switch {
		case i == 0 && m.fixed == "":
			q = t.lookup(name)
		case q != nil:
			q = t.byPath[q.Path+"."+name]
		}
	}
	if q == nil || !q.IsLeaf() {
		return nil
	}
	return q
}
