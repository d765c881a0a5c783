package queueconf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// DefaultPartition is Hadoop's name for the unlabelled nodes. An import writes it in the
// place of "", which Terraform would turn into null when it generates a configuration.
const DefaultPartition = "<DEFAULT_PARTITION>"

// noLabels stores an empty label or list of them, since empty text would delete the key.
const noLabels = " "

var labelKind = newKind(TypeString,
	func(label string) (string, error) {
		if label == "" || label == DefaultPartition {
			return noLabels, nil
		}
		return label, api.ValidateLabel(label)
	},
	func(text string) (string, error) { return cmp.Or(strings.TrimSpace(text), DefaultPartition), nil })

var labelSetKind = newKind(TypeStringSet,
	func(labels []string) (string, error) {
		for _, label := range labels {
			if err := validateNamedLabel(label); err != nil && label != anyLabel {
				return "", err
			}
		}
		return cmp.Or(strings.Join(sortedSet(labels), ","), noLabels), nil
	},
	func(text string) ([]string, error) { return sortedSet(SplitList(text)), nil })

func validateNamedLabel(label string) error {
	if label == "" {
		return errors.New("a label is empty; leave it out, since unlabelled nodes need no name")
	}
	return api.ValidateLabel(label)
}

// Principals is the value of an ACL attribute. The one user "*" stands for everyone.
type Principals struct{ Users, Groups []string }

const everyone = "*"

var aclKind = newKind(TypeACL, formatACL, parseACL)

func formatACL(p Principals) (string, error) {
	acl := api.ACL{Users: sortedSet(p.Users), Groups: sortedSet(p.Groups)}
	if slices.Equal(acl.Users, []string{everyone}) && len(acl.Groups) == 0 {
		acl = api.ACL{Everyone: true}
	}
	if slices.Contains(acl.Users, everyone) || slices.Contains(acl.Groups, everyone) {
		return "", fmt.Errorf("%q admits everyone only as the one name in users; remove it, or all others", everyone)
	}
	return acl.String(), acl.Validate()
}

func parseACL(text string) (Principals, error) {
	acl := api.ParseACL(text)
	switch err := acl.Validate(); {
	case text == "":
		return Principals{}, errNotSet
	case err != nil:
		return Principals{}, inexpressibleError{err}
	case acl.Everyone:
		return Principals{Users: []string{everyone}}, nil
	}
	return Principals{Users: sortedSet(acl.Users), Groups: sortedSet(acl.Groups)}, nil
}

// validatePrincipal checks the name of a user or group, which becomes part of a key or list.
func validatePrincipal(name string) error {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == ',' || r == ':' }) {
		return fmt.Errorf("%q cannot name a user or group here; give a name without spaces, commas or colons", name)
	}
	return nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
