package api

import (
	"fmt"
	"regexp"
	"strings"
)

// RootQueue is the path of the queue that holds all others.
const RootQueue = "root"

// DefaultRack is the rack of a node that names none.
const DefaultRack = "/default-rack"

// maxNameLength is checked outside the patterns: with {1,255} each would compile to a quarter of a megabyte.
const maxNameLength = 255

var (
	queueName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	labelName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	nodeName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.:-]*$`)
	rackName  = regexp.MustCompile(`^[A-Za-z0-9_./-]+$`)
)

func isName(kind *regexp.Regexp, text string) bool {
	return len(text) <= maxNameLength && kind.MatchString(text)
}

// ValidateQueueName checks the name of a new queue: one step of a path.
func ValidateQueueName(name string) error {
	if !isName(queueName, name) {
		return fmt.Errorf("%q cannot name a queue; use 1 to 255 letters, digits, - and _", name)
	}
	return nil
}

// ValidateQueuePath checks a full path such as root.etl.nightly.
func ValidateQueuePath(path string) error {
	names := strings.Split(path, ".")
	if names[0] != RootQueue {
		return fmt.Errorf("%q is not a full queue path; start it with root, as in root.etl", path)
	}
	for _, name := range names[1:] {
		if err := ValidateQueueName(name); err != nil {
			return fmt.Errorf("in %q: %w", path, err)
		}
	}
	return nil
}

// SplitQueuePath returns the parent's path and the queue's own name. The root has no parent.
func SplitQueuePath(path string) (parent, name string) {
	i := strings.LastIndexByte(path, '.')
	return path[:max(i, 0)], path[i+1:]
}

// ValidateLabel checks a node label. The empty one stands for unlabelled nodes.
func ValidateLabel(label string) error {
	if label != "" && !isName(labelName, label) {
		return fmt.Errorf("%q is not one node label; use up to 255 letters, digits, - and _, starting with a letter or digit", label)
	}
	return nil
}

// ValidateNodeName checks the name that a node joins under.
func ValidateNodeName(name string) error {
	if !isName(nodeName, name) {
		return fmt.Errorf("%q cannot name a node; use up to 255 letters, digits and - _ . : starting with a letter or digit", name)
	}
	return nil
}

// ValidateRack checks the name of a rack.
func ValidateRack(name string) error {
	if !isName(rackName, name) {
		return fmt.Errorf("%q cannot name a rack; use 1 to 255 letters, digits and - _ . /", name)
	}
	return nil
}
