package queueconf

import (
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// mappingTargets finds the queues that mappings name, as one release of Hadoop does.
// What the newest takes, rmserver takes too, short of creating queues.
type mappingTargets struct {
	hadoop Hadoop
	index  Index[outline]
}

// checkMappings refuses the rules of [KeyMappings] that can lead to no leaf. queues starts at root.
func (p Properties) checkMappings(queues []*outline, h Hadoop) (faults []Fault) {
	rules, _ := ParseMappingRules(p[KeyMappings]) // what cannot be read is for the server to refuse
	if len(rules) == 0 {
		return nil
	}
	targets := mappingTargets{hadoop: h}
	for _, q := range queues {
		targets.index.Add(q.path, q)
	}
	for _, rule := range rules {
		cause, remedy := targets.check(rule.Queue)
		if cause == "" && h.Before34 {
			cause, remedy = targets.checkBefore34(rule.Queue)
		}
		if cause != "" {
			faults = append(faults, Fault{
				Queue: Global, Name: KeyMappings, Summary: "Mapping without a leaf queue",
				Cause: fmt.Sprintf("the rule %q %s", rule, cause), Remedy: remedy,
			})
		}
	}
	return faults
}

func (t mappingTargets) check(target string) (cause, remedy string) {
	fixed, isWhole := FixedPart(target)
	first, _, _ := strings.Cut(fixed, ".")
	switch q, same := t.index.lookupMapped(fixed), t.index.byName[first]; {
	case fixed == "":
	case q == nil && len(same) > 1:
		return "could mean " + strings.Join(same, " or "), "give the full path"
	case q == nil && !t.canCreate(fixed, isWhole):
		return "names " + fixed + ", which the tree does not have", "add the queue, or change the rule"
	case q == nil:
	case isWhole && t.hadoop.isParent(q):
		return "names " + q.path + ", which is a parent and takes no applications", "name a leaf"
	case !isWhole && !t.hadoop.isParent(q):
		return "names a queue below " + q.path + ", which is a leaf", "give it children, or change the rule"
	}
	return "", ""
}

// canCreate reports whether Hadoop would create a missing queue when an application is sent there.
func (t mappingTargets) canCreate(name string, isLeaf bool) bool {
	if parent := t.index.lookupMapped(Parent(name)); parent != nil {
		return t.hadoop.createsChildren(parent)
	}
	grandparent := t.index.lookupMapped(Parent(Parent(name)))
	return isLeaf && grandparent != nil && !t.hadoop.Before34 && isWord(grandparent.values[keyAutoCreateV2], "true")
}

// checkBefore34 adds that a target with a dot is a full path, or else below a parent that creates its children.
func (t mappingTargets) checkBefore34(target string) (cause, remedy string) {
	name, _ := api.SplitQueuePath(target)
	if parent := t.index.Lookup(name); parent != nil && t.hadoop.createsChildren(parent) {
		return "", ""
	}
	if name == "" || name == varPrimaryGroup || name == varSecondaryGroup || t.index.Lookup(target) != nil {
		return "", ""
	}
	if q := t.index.lookupMapped(target); q != nil {
		return "gives part of a path, which Hadoop " + t.hadoop.Version + " cannot follow", "write " + q.path
	}
	return "needs a parent that creates its children on Hadoop " + t.hadoop.Version,
		fmt.Sprintf("give only the queue's own name, as in %s, or upgrade to 3.4", shortName(target))
}
