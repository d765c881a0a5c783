package queueconf

import (
	"errors"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Attribute is a setting as HCL shows it, and the key that stores it.
//
// A key with a * makes the attribute a map. Each entry then has a key of its own,
// with the entry's name in the place of the *, and the conversions are of one entry.
type Attribute struct {
	Name string
	// Key is the name of a queue's key, or the full key of a setting of the cluster.
	Key string
	// Needs is what a server must offer to honour the key, if anything.
	Needs api.Feature

	kind          kind
	checkEntry    func(name string) error
	checkOnHadoop func(h Hadoop, text string) objection
}

// Attributes is a table of attributes, in the order in which HCL lists them.
type Attributes []*Attribute

// Find returns the attribute that key stores, or nil, and the name of the entry if that is a map.
func (t Attributes) Find(key string) (a *Attribute, entry string) {
	for _, a := range t {
		if entry, ok := a.Match(key); ok {
			return a, entry
		}
	}
	return nil, ""
}

// Type returns the type of the attribute's value, or of each entry if it is a map.
func (a *Attribute) Type() ValueType { return a.kind.valueType }

// IsMap reports whether the attribute is a map.
func (a *Attribute) IsMap() bool { return strings.Contains(a.Key, "*") }

// Match reports whether key stores a, and returns the name of the entry if a is a map.
func (a *Attribute) Match(key string) (entry string, ok bool) {
	if !a.IsMap() {
		return "", key == a.Key
	}
	return matchPattern(a.Key, key)
}

// KeyOf returns the key that stores an entry of a map, or a itself if it is no map.
func (a *Attribute) KeyOf(entry string) string { return fillPattern(a.Key, entry) }

// CheckEntry checks the name of an entry of a map.
func (a *Attribute) CheckEntry(name string) error { return a.checkEntry(name) }

// Format checks a value of a's [ValueType] and returns the text that stores it.
// Equal values give equal text, and "" stores nothing.
func (a *Attribute) Format(value any) (string, error) { return a.kind.format(value) }

// Parse returns the value that a key's text stands for, as an import spells it, or nil
// if the text means "not set". [IsInexpressible] tells the two kinds of error apart.
func (a *Attribute) Parse(text string) (any, error) {
	value, err := a.kind.parse(text)
	if err != nil || value == nil {
		return nil, err
	}
	if _, err := a.Format(value); err != nil {
		return nil, inexpressibleError{err}
	}
	return value, nil
}

// Normalize returns text as [Attribute.Format] spells it, and "" if it means "not set".
func (a *Attribute) Normalize(text string) (string, error) {
	value, err := a.Parse(text)
	if value == nil {
		return "", err
	}
	return a.Format(value)
}

// IsInexpressible reports whether an error of [Attribute.Parse] is about text that Hadoop
// may read although the attribute cannot express it, such as a Java class for a policy.
// Any other error says that no server could read the text.
func IsInexpressible(err error) bool { return errors.As(err, new(inexpressibleError)) }

type inexpressibleError struct{ error }
