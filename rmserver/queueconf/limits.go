package queueconf

import (
	"math"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// defaultMaxApplications is far above Hadoop's 10,000, since each leaf gets only
// its share of it and a waiting application costs little here.
const defaultMaxApplications = 500_000

// treeLimits bound a queue tree. Root counts toward neither.
type treeLimits struct{ queues, depth int }

var (
	// newTrees holds for a change. What is stored must open whatever its size.
	newTrees = treeLimits{queues: 20_000, depth: 64}
	anyTree  = treeLimits{queues: math.MaxInt, depth: math.MaxInt}
)

// orAsLargeAs leaves room for a tree that is over the limits already, so that it can still be changed.
func (l treeLimits) orAsLargeAs(c *Config) treeLimits {
	return treeLimits{queues: max(l.queues, len(c.tree.byPath)-1), depth: max(l.depth, c.Root.height)}
}

// checkAdded refuses at once what no tree within l could hold.
func (l treeLimits) checkAdded(adds []api.QueueUpdate) error {
	depth := 0
	for _, add := range adds {
		depth = max(depth, depthOf(add.Path))
	}
	return l.check(fieldAdd, len(adds), depth)
}

func depthOf(path string) int { return strings.Count(path, ".") }

func (l treeLimits) check(field string, queues, depth int) error {
	switch {
	case queues > l.queues:
		return api.Errorf(api.CodeInvalid, field, "there would be more than the limit of %d queues; remove some, or let users share them", l.queues)
	case depth > l.depth:
		return api.Errorf(api.CodeInvalid, field, "a queue would be deeper than the limit of %d levels below root; flatten the tree", l.depth)
	}
	return nil
}
