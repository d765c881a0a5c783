package queueconf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// DefaultQueue is the path of the queue for applications that name none and match no mapping.
const DefaultQueue = api.RootQueue + "." + defaultQueueName

const defaultQueueName = "default"

// The variables of a mapping.
const (
	varUser           = "%user"
	varPrimaryGroup   = "%primary_group"
	varSecondaryGroup = "%secondary_group"
)

// A mapping is a rule of [KeyMappings] that rmserver has checked and can follow.
type mapping struct {
	text    string // as it was written
	byGroup bool
	source  string
	// The target is a fixed queue, segments that start with a variable, or the
	// first followed by the second.
	fixed    string
	segments []string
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
	for segment := range strings.SplitSeq(parts[2], ".") {
		isVariable := segment == varUser || segment == varPrimaryGroup || segment == varSecondaryGroup
		if err := api.ValidateQueueName(segment); err != nil && !isVariable {
			return mapping{}, fmt.Errorf("in %q: %w, or one of %s, %s and %s", text, err, varUser, varPrimaryGroup, varSecondaryGroup)
		}
		if isVariable || len(m.segments) > 0 {
			m.segments = append(m.segments, segment)
		} else {
			fixed = append(fixed, segment)
		}
	}
	m.fixed = strings.Join(fixed, ".")
	return m, nil
}

func (c *Config) readMappings(r *reader) {
	c.mappingsOverride = r.boolean(keyMappingsOverride, false)
	for _, text := range SplitList(r.text(KeyMappings)) {
		m, err := parseMapping(text)
		if err != nil {
			r.invalid(KeyMappings, "%v", err)
			return
		}
		c.mappings = append(c.mappings, m)
		switch q := c.index.lookupMapped(m.fixed); {
		case m.fixed == "":
		case q == nil && len(c.index.byName[m.fixed]) > 1:
			r.invalid(KeyMappings, "in %q: several queues are named %s; give a full path: %s",
				text, m.fixed, listPaths(c.index.byName[m.fixed]))
		case q == nil:
			r.warn(KeyMappings, "%s is passed over: there is no queue %s", text, m.fixed)
		case len(m.segments) == 0 && !q.IsLeaf() && c.index.Lookup(m.fixed) == nil:
			// A stored configuration may have such a rule, and must open.
			r.warn(KeyMappings, "%s is passed over: %s is a parent", text, q.Path)
		case len(m.segments) == 0 && !q.IsLeaf():
			r.invalid(KeyMappings, "%s sends applications to %s, which cannot take them as a parent; "+
				"change the mapping to a leaf in the same request", text, q.Path)
		case len(m.segments) > 0 && q.IsLeaf():
			r.warn(KeyMappings, "%s is passed over: %s has no children, and rmserver does not create queues by itself",
				text, q.Path)
		}
	}
}

// NeedsGroups reports whether [Config.Place] or an ACL can depend on the user's groups.
func (c *Config) NeedsGroups() bool {
	return c.aclsNameGroups || slices.ContainsFunc(c.mappings, func(m mapping) bool {
		return m.byGroup || slices.Contains(m.segments, varPrimaryGroup) || slices.Contains(m.segments, varSecondaryGroup)
	})
}

// Place returns the leaf for a submission. The first of groups is the user's
// primary one, and requested is "" if the submission names no queue. Place does
// not check that the leaf is running or can take another application.
func (c *Config) Place(user string, groups []string, requested string) (*Queue, error) {
	undecided := requested == "" || requested == defaultQueueName
	if undecided || c.mappingsOverride {
		for _, m := range c.mappings {
			if q := m.place(&c.index, user, groups); q != nil {
				return q, nil
			}
		}
	}
	if undecided {
		if q := c.Queue(DefaultQueue); q != nil && q.IsLeaf() {
			return q, nil
		}
		if requested == "" && len(c.index.byName[defaultQueueName]) == 0 {
			return nil, api.Errorf(api.CodeUnknownQueue, "queue",
				"no queue was given, no mapping applies and there is no queue named default; choose one of %s",
				listPaths(c.tree.Leaves()))
		}
		requested = defaultQueueName
	}
	q, err := c.Resolve(requested)
	if err == nil && !q.IsLeaf() {
		leaves := slices.DeleteFunc(c.tree.Leaves(), func(path string) bool { return !IsBelow(path, q.Path) })
		return nil, api.Errorf(api.CodeUnknownQueue, "queue",
			"%s is a parent, and only a leaf takes applications; choose one of %s", q.Path, listPaths(leaves))
	}
	return q, err
}

// place returns nil if m is not about this user or leads to no leaf.
func (m mapping) place(queues *Index[Queue], user string, groups []string) *Queue {
	if m.byGroup && !slices.Contains(groups, m.source) || !m.byGroup && m.source != varUser && m.source != user {
		return nil
	}
	values := map[string]string{varUser: user}
	if len(groups) > 0 {
		values[varPrimaryGroup] = groups[0]
		groups = groups[1:]
	}
	if !slices.Contains(m.segments, varSecondaryGroup) {
		return m.target(queues, values)
	}
	for _, group := range groups {
		values[varSecondaryGroup] = group
		if q := m.target(queues, values); q != nil {
			return q
		}
	}
	return nil
}

func (m mapping) target(queues *Index[Queue], values map[string]string) *Queue {
	q := queues.lookupMapped(m.fixed)
	for i, name := range m.segments {
		if strings.HasPrefix(name, "%") {
			// Hadoop's spelling, which also keeps a name from being read as a path.
			name = strings.ReplaceAll(values[name], ".", "_dot_")
		}
		switch {
		case i == 0 && m.fixed == "":
			q = queues.Lookup(name)
		case q != nil:
			q = queues.byPath[q.Path+"."+name]
		}
	}
	if q == nil || !q.IsLeaf() {
		return nil
	}
	return q
}
