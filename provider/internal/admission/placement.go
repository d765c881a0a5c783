package admission

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// rmserverPlacement follows the server's own rules. config is nil if they cannot be known.
type rmserverPlacement struct {
	config *queueconf.Config
	caller api.Caller
}

func (p rmserverPlacement) place(r request) (leaf string, err error) {
	var q *queueconf.Queue
	switch {
	case p.config == nil:
		return "", nil
	case r.from == "":
		q, err = p.config.Place(p.caller.User, p.caller.Groups, r.Queue)
	default:
		q, err = p.config.Resolve(r.Queue)
	}
	switch {
	case err != nil:
		return "", err
	case !q.IsLeaf():
		return "", notALeaf(q.Path, q.Children[0].Path)
	case q.Path == r.from:
		return q.Path, nil
	}
	return q.Path, p.checkLimits(q, r.Submission)
}

func (p rmserverPlacement) checkLimits(q *queueconf.Queue, s api.Submission) error {
	const tooLarge = "queue %s allows no container of %d %s; ask for at most %d, or raise %s"
	step := p.config.MinAllocation // to a multiple of which a size rounds up
	memory := q.MaxAllocation.MemoryMB / step.MemoryMB * step.MemoryMB
	vcores := q.MaxAllocation.VCores / step.VCores * step.VCores
	switch {
	case s.Size.MemoryMB > memory:
		return api.Errorf(api.CodeOverQueueLimit, "resource.memory", tooLarge,
			q.Path, s.Size.MemoryMB, "MB", memory, q.MaxMemoryKey)
	case s.Size.VCores > vcores:
		return api.Errorf(api.CodeOverQueueLimit, "resource.vCores", tooLarge,
			q.Path, s.Size.VCores, "vcores", vcores, q.MaxVCoresKey)
	case s.NodeLabel != "" && !q.CanUse(s.NodeLabel):
		return api.Errorf(api.CodeInvalid, "app-node-label-expression",
			"queue %s may not use nodes labelled %q; choose another queue, or add the label to %s",
			q.Path, s.NodeLabel, q.Key(queueconf.KeyLabels))
	}
	return nil
}

func notALeaf(parent, child string) error {
	return api.Errorf(api.CodeUnknownQueue, "queue",
		"%s is a parent, and only a leaf takes applications; choose a queue below it, such as %s", parent, child)
}

// hadoopPlacement does not follow Hadoop's mappings, which depend on groups that only the
// server knows. Wherever one of them or a queue created on demand may apply, it finds nothing.
type hadoopPlacement struct {
	tree     queueconf.Tree
	all      queueconf.Index[string]
	leaves   queueconf.Index[string]
	creators []string
	// mapsDefault says that a mapping may apply if the default queue or none is named, and mapsAll whichever is.
	mapsDefault, mapsAll bool
}

func newHadoopPlacement(q *plannedQueues) *hadoopPlacement {
	hasRules := cmp.Or(q.props[queueconf.KeyMappings], q.props[queueconf.KeyMappingFormat], q.props[queueconf.KeyAppNameMappings]) != ""
	p := &hadoopPlacement{
		tree:        q.props.Tree(),
		mapsDefault: hasRules || q.fromReport,
		mapsAll:     hasRules && q.props.MappingsOverride(),
	}
	for _, path := range p.tree.Subtree(api.RootQueue) {
		p.all.Add(path, &path)
		switch {
		case q.props.CreatesChildren(path) || slices.Contains(q.creators, path):
			p.creators = append(p.creators, path)
		case p.tree.IsLeaf(path):
			p.leaves.Add(path, &path)
		}
	}
	return p
}

func (p *hadoopPlacement) place(r request) (string, error) {
	name := cmp.Or(r.Queue, "default")
	if r.from == "" && (p.mapsAll || p.mapsDefault && queueconf.NameMatches(name, queueconf.DefaultQueue)) {
		return "", nil
	}
	if leaf := p.leaves.Lookup(name); leaf != nil {
		return *leaf, nil
	}
	parent, err := p.all.Resolve(name)
	switch {
	case err == nil:
		children := append(slices.Clip(p.tree[*parent]), *parent+".NAME") // one that creates children may have none yet
		return "", notALeaf(*parent, children[0])
	case slices.ContainsFunc(p.creators, func(creator string) bool {
		return queueconf.IsBelow(name, creator) || !strings.Contains(name, ".")
	}):
		return "", nil
	}
	return "", err
}
