package queueconf

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// A vocabulary is every name that is known in one place: on a queue, or on the cluster.
type vocabulary struct {
	patterns []string            // honoured ones first
	wild     []string            // those with a *
	families []string            // the first steps of those with dots
	rules    map[string]*foreign // by pattern; nil for an honoured one
}

var (
	queueNames   = newVocabulary(honouredOnQueue, foreignOnQueue)
	clusterNames = newVocabulary(honouredOnCluster, foreignOnCluster)
)

func newVocabulary(honoured []string, others []foreign) *vocabulary {
	v := &vocabulary{rules: map[string]*foreign{}}
	add := func(pattern string, rule *foreign) {
		v.patterns, v.rules[pattern] = append(v.patterns, pattern), rule
		if strings.Contains(pattern, "*") {
			v.wild = append(v.wild, pattern)
		}
		if step, dotted := firstStep(pattern); dotted && !slices.Contains(v.families, step) {
			v.families = append(v.families, step)
		}
	}
	for _, pattern := range honoured {
		add(pattern, nil)
	}
	for i := range others {
		for _, pattern := range others[i].patterns {
			add(pattern, &others[i])
		}
	}
	return v
}

// find reports whether name is known, and gives its rule unless it is honoured.
func (v *vocabulary) find(name string) (rule *foreign, known bool) {
	if rule, known = v.rules[name]; known {
		return rule, true
	}
	for _, pattern := range v.wild {
		if _, ok := match(pattern, name); ok {
			return v.rules[pattern], true
		}
	}
	return nil, false
}

func (v *vocabulary) knows(name string) bool {
	_, known := v.find(name)
	return known
}

// resembles reports whether an unknown name with dots is more likely a known one
// mistyped than the key of a missing queue.
func (v *vocabulary) resembles(name string) bool {
	step, _ := firstStep(name)
	return v.knows(strings.ReplaceAll(name, ".", "-")) || slices.ContainsFunc(v.families, func(family string) bool {
		slips := min(3, len(family)/4)
		return max(len(step)-len(family), len(family)-len(step)) <= slips && distance(step, family) <= slips
	})
}

func firstStep(name string) (step string, dotted bool) {
	step, _, dotted = strings.Cut(strings.TrimPrefix(name, global), ".")
	return step, dotted
}

// nearest returns the known name that is most like name, or "" if none is much like it.
func (v *vocabulary) nearest(name string) string {
	steps := strings.Split(name, ".")
	candidates := make([]string, len(v.patterns))
	for i, pattern := range v.patterns {
		// The steps of name that stand where the pattern has its * are taken as meant.
		before, after, _ := strings.Cut(pattern, "*")
		from, to := strings.Count(before, "."), len(steps)-strings.Count(after, ".")
		candidates[i] = fill(pattern, "NAME")
		if from < to && strings.HasSuffix(before, ".") {
			candidates[i] = fill(pattern, strings.Join(steps[from:to], "."))
		}
	}
	best, edits := nearest(name, candidates)
	if edits > max(2, len(strings.TrimPrefix(name, global))/2) {
		return ""
	}
	return best
}

// match returns the text of name that the pattern's * stands for. It may hold dots.
func match(pattern, name string) (string, bool) {
	before, after, _ := strings.Cut(pattern, "*")
	rest, hasBefore := strings.CutPrefix(name, before)
	text, hasAfter := strings.CutSuffix(rest, after)
	return text, hasBefore && hasAfter && text != ""
}

func fill(pattern, text string) string { return strings.Replace(pattern, "*", text, 1) }

// nearest returns the first of the candidates that are the fewest edits away from s.
func nearest(s string, candidates []string) (best string, edits int) {
	for i, candidate := range candidates {
		if d := distance(s, candidate); i == 0 || d < edits {
			best, edits = candidate, d
		}
	}
	return best, edits
}

// distance counts edits, whatever the letter case, and with max and min as good
// as maximum and minimum. It reads only the start of a long text, since the cost
// is the product of the lengths.
func distance(a, b string) int {
	const enough = 200
	head := func(s string) string {
		return strings.ReplaceAll(strings.ToLower(s[:min(len(s), enough)]), "imum", "")
	}
	return levenshtein.Distance(head(a), head(b), nil)
}
