package queueconf

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Unshared returns the queues of c that may differ in other, or be missing there, each parent
// before its children. Where [Config.Apply] made one of the other, those are few. The zero
// Config has no queues.
func (c *Config) Unshared(other *Config) []*Queue { return c.tree.unshared(&other.tree) }

func (t *tree) unshared(other *tree) (queues []*Queue) {
	var visit func(q *Queue)
	visit = func(q *Queue) {
		if q != nil && q != other.byPath[q.Path] {
			queues = append(queues, q)
			for _, child := range q.Children {
				visit(child)
			}
		}
	}
	visit(t.root())
	return queues
}

// unsharedSource joins the cluster's source and those of the unshared queues.
func (c *Config) unsharedSource(other *Config) source {
	all := source{slices.Clone(c.keys), slices.Clone(c.warnings)}
	for _, q := range c.Unshared(other) {
		all.keys, all.warnings = append(all.keys, q.keys...), append(all.warnings, q.warnings...)
	}
	return all
}

// ChangesTo returns the keys that have another value in next, with "" for those that it lacks.
func (c *Config) ChangesTo(next *Config) map[string]string {
	changes := map[string]string{}
	for _, key := range append(c.unsharedSource(next).keys, next.unsharedSource(c).keys...) {
		if value := next.Properties[key]; value != c.Properties[key] {
			changes[key] = value
		}
	}
	return changes
}

// Warnings are about keys that are kept but have no effect, in the order of the keys.
func (c *Config) Warnings() []api.ConfWarning { return c.WarningsSince(&Config{}) }

// WarningsSince returns those of [Config.Warnings] that before did not have.
func (c *Config) WarningsSince(before *Config) []api.ConfWarning {
	had := map[api.ConfWarning]bool{}
	for _, w := range before.unsharedSource(c).warnings {
		had[w] = true
	}
	news := slices.DeleteFunc(c.unsharedSource(before).warnings, func(w api.ConfWarning) bool { return had[w] })
	slices.SortStableFunc(news, func(a, b api.ConfWarning) int { return strings.Compare(a.Key, b.Key) })
	return news
}
