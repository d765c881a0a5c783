package queueconf

import (
	"math"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// treeLimits bound a queue tree. Root counts toward neither.
type treeLimits struct{ queues, depth int }

var (
	// changeLimits holds for a change. What is stored must open whatever its size.
	changeLimits = treeLimits{queues: 20_000, depth: 64}
	noLimits     = treeLimits{queues: math.MaxInt, depth: math.MaxInt}
)

// limitsOfChange raises [changeLimits] to the size of a tree that is over them already, so that it can still be changed.
func limitsOfChange(c *Config) treeLimits {
	l := changeLimits
	l.queues = max(l.queues, len(c.tree)-1)
	for path := range c.tree {
		l.depth = max(l.depth, depthOf(path))
	}
	return l
}

// checkAdded refuses at once what no tree within l could hold.
func (l treeLimits) checkAdded(adds []api.QueueUpdate) error {
	depth := 0
	for _, add := range adds {
		depth = max(depth, depthOf(add.Path))
	}
	return l.check(FieldAdd, len(adds), depth)
}

func depthOf(path string) int { return strings.Count(path, ".") }

func (l treeLimits) check(field string, queues, depth int) error {
	switch {
	case queues > l.queues:
		return api.Errorf(api.CodeInvalid, field,
			"there would be more than the limit of %d queues; remove some, or let users share them", l.queues)
	case depth > l.depth:
		return api.Errorf(api.CodeInvalid, field,
			"a queue would be deeper than the limit of %d levels below root; flatten the tree", l.depth)
	}
	return nil
}
