package queueconf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MappingRule sends the applications of a user or of a group to a queue.
// It is one item of [KeyMappings], for either server.
type MappingRule struct{ User, Group, Queue string }

// String writes the rule as a server stores it.
func (r MappingRule) String() string {
	if r.Group != "" {
		return "g:" + r.Group + ":" + r.Queue
	}
	return "u:" + r.User + ":" + r.Queue
}

func (r MappingRule) validate() error {
	if (r.User == "") == (r.Group == "") {
		return errors.New("give either user or group")
	}
	if err := validatePrincipal(r.User + r.Group); err != nil {
		return err
	}
	if r.Queue == "" {
		return errors.New("give the queue that the rule sends applications to")
	}
	if validatePrincipal(r.Queue) != nil {
		return fmt.Errorf("%q cannot name a queue; give a path such as root.etl or root.users.%%user", r.Queue)
	}
	return nil
}

// ParseMappingRules returns the rules that it can read, and an error if there are others.
func ParseMappingRules(text string) ([]MappingRule, error) {
	var rules []MappingRule
	var err error
	for _, item := range SplitList(text) {
		parts := strings.Split(strings.Join(strings.Fields(item), ""), ":")
		complete := len(parts) == 3 && !slices.Contains(parts, "")
		switch {
		case complete && parts[0] == "u":
			rules = append(rules, MappingRule{User: parts[1], Queue: parts[2]})
		case complete && parts[0] == "g":
			rules = append(rules, MappingRule{Group: parts[1], Queue: parts[2]})
		default:
			err = cmp.Or(err, fmt.Errorf("%q is not a rule; write u:USER:QUEUE or g:GROUP:QUEUE, with commas between rules", item))
		}
	}
	return rules, err
}

// FixedPart returns the queue that must exist for a mapping's target to work, and whether
// that is the whole target rather than the parent of a queue that a variable names.
func FixedPart(target string) (queue string, isWhole bool) {
	fixed, _, hasVariable := strings.Cut(target, "%")
	if hasVariable {
		return Parent(fixed), false
	}
	return target, true
}

var mappingsKind = newKind(TypeMappings,
	func(rules []MappingRule) (string, error) {
		items := make([]string, len(rules))
		for i, rule := range rules {
			if err := rule.validate(); err != nil {
				return "", fmt.Errorf("in rule %d: %w", i+1, err)
			}
			items[i] = rule.String()
		}
		return strings.Join(items, ","), nil
	},
	func(text string) ([]MappingRule, error) {
		rules, err := ParseMappingRules(text)
		if err == nil && len(rules) == 0 {
			return nil, errNotSet
		}
		return rules, err
	})
