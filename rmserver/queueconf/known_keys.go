package queueconf

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// A keySet is every name that is known in one place: on a queue, or on the cluster.
type keySet struct {
	patterns  []string                    // supported ones first
	wildcards []string                    // those with a *
	families  []string                    // the first segments of those with dots
	rules     map[string]*unsupportedRule // by pattern; nil for a supported one
}

var (
	supportedOnQueue   = append([]string{KeyQueues}, keysOf(QueueAttributes)...)
	supportedOnCluster = append(keysOf(SchedulerAttributes), keysOf(MappingAttributes)...)

	queueKeys   = newKeySet(supportedOnQueue, unsupportedOnQueue)
	clusterKeys = newKeySet(supportedOnCluster, unsupportedOnCluster)
)

func keysOf(table Attributes) []string {
	keys := make([]string, len(table))
	for i, a := range table {
		keys[i] = a.Key
	}
	return keys
}

func newKeySet(supported []string, unsupported []unsupportedRule) *keySet {
	s := &keySet{rules: map[string]*unsupportedRule{}}
	for _, pattern := range supported {
		s.add(pattern, nil)
	}
	for _, rule := range unsupported {
		for _, pattern := range rule.patterns {
			s.add(pattern, &rule)
		}
	}
	return s
}

func (s *keySet) add(pattern string, rule *unsupportedRule) {
	s.patterns = append(s.patterns, pattern)
	s.rules[pattern] = rule
	if strings.Contains(pattern, "*") {
		s.wildcards = append(s.wildcards, pattern)
	}
	if segment, dotted := firstSegment(pattern); dotted && !slices.Contains(s.families, segment) {
		s.families = append(s.families, segment)
	}
}

// find reports whether name is known, and gives its rule unless it is supported.
func (s *keySet) find(name string) (rule *unsupportedRule, known bool) {
	if rule, ok := s.rules[name]; ok {
		return rule, true
	}
	for _, pattern := range s.wildcards {
		if _, ok := matchPattern(pattern, name); ok {
			return s.rules[pattern], true
		}
	}
	return nil, false
}

func (s *keySet) has(name string) bool {
	_, known := s.find(name)
	return known
}

// resembles reports whether an unknown name with dots is more likely a known one
// mistyped than the key of a missing queue.
func (s *keySet) resembles(name string) bool {
	segment, _ := firstSegment(name)
	return s.has(strings.ReplaceAll(name, ".", "-")) || slices.ContainsFunc(s.families, func(family string) bool {
		maxEdits := min(3, len(family)/4)
		return max(len(segment)-len(family), len(family)-len(segment)) <= maxEdits && distance(segment, family) <= maxEdits
	})
}

func firstSegment(name string) (segment string, dotted bool) {
	segment, _, dotted = strings.Cut(strings.TrimPrefix(name, confPrefix), ".")
	return segment, dotted
}

// nearest returns the known name that is most like name, or "" if none is much like it.
func (s *keySet) nearest(name string) string {
	segments := strings.Split(name, ".")
	candidates := make([]string, len(s.patterns))
	for i, pattern := range s.patterns {
		// The segments of name that stand where the pattern has its * are taken as meant.
		before, after, _ := strings.Cut(pattern, "*")
		from, to := strings.Count(before, "."), len(segments)-strings.Count(after, ".")
		candidates[i] = fillPattern(pattern, "NAME")
		if from < to && strings.HasSuffix(before, ".") {
			candidates[i] = fillPattern(pattern, strings.Join(segments[from:to], "."))
		}
	}
	best, edits := nearest(name, candidates)
	if edits > max(2, len(strings.TrimPrefix(name, confPrefix))/2) {
		return ""
	}
	return best
}

// nearest returns the first of the candidates that are the fewest edits away from text.
func nearest(text string, candidates []string) (best string, edits int) {
	for i, candidate := range candidates {
		if d := distance(text, candidate); i == 0 || d < edits {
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
