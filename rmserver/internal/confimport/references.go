package confimport

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// variableReference finds the innermost ${name}.
var variableReference = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

const (
	// maxReferenceDepth is Hadoop's limit.
	maxReferenceDepth = 20
	maxValueBytes     = 1 << 20
)

// resolver expands references. One that it cannot resolve stays as it is, as on Hadoop.
type resolver struct {
	*Source
	defined  map[string]string
	expanded map[string]string // by key, once something has referred to it
}

// resolve expands every value, and drops the keys that are there only to be referred to.
func (s *Source) resolve(defined map[string]string) error {
	r := resolver{s, defined, map[string]string{}}
	for _, key := range slices.Sorted(maps.Keys(s.properties)) {
		prop := s.properties[key]
		value, err := r.expand(prop, prop.Value, []string{key})
		if err != nil {
			return err
		}
		prop.Value = value
		s.properties[key] = prop
	}
	for _, key := range slices.Sorted(maps.Keys(r.expanded)) {
		if !strings.HasPrefix(key, "yarn.") {
			s.remark(s.properties[key].Line, "%s is left out: its value now stands wherever ${%[1]s} did", key)
			delete(s.properties, key)
		}
	}
	return nil
}

// expand resolves the references in text, which belongs to prop. chain is the keys whose references led here.
func (r resolver) expand(prop queueconf.FileProperty, text string, chain []string) (_ string, err error) {
	for range maxReferenceDepth { // a name may itself be made of references
		if !strings.Contains(text, "${") {
			break
		}
		size := len(text)
		next := variableReference.ReplaceAllStringFunc(text, func(ref string) string {
			if err != nil || size > maxValueBytes {
				return ""
			}
			var value string
			value, err = r.lookUp(prop, ref, chain)
			size += len(value)
			return value
		})
		if err == nil && size > maxValueBytes {
			err = queueconf.FileErrorf(prop.Line, "the references in %s come to more than %d bytes; write its value out",
				prop.Name, maxValueBytes)
		}
		if err != nil || next == text {
			break
		}
		text = next
	}
	return text, err
}

func (r resolver) lookUp(prop queueconf.FileProperty, ref string, chain []string) (string, error) {
	name := ref[2 : len(ref)-1]
	if value, ok := r.defined[name]; ok {
		return value, nil
	}
	// The resource manager's environment is not ours, so only a default can be known.
	if variable, fallback, ok := strings.Cut(name, "-"); ok && strings.HasPrefix(name, "env.") {
		variable = strings.TrimSuffix(variable, ":")
		if value, ok := r.defined[variable]; ok {
			return value, nil
		}
		r.remark(prop.Line, "%s is read as %q; if the server has that variable, give --define %s=VALUE", ref, fallback, variable)
		return fallback, nil
	}
	if value, ok := r.expanded[name]; ok {
		return value, nil
	}
	target := r.properties[name]
	if target.Value == "" {
		return ref, nil
	}
	cyclic := slices.Contains(chain, name)
	chain = append(slices.Clip(chain), name)
	if cyclic || len(chain) > maxReferenceDepth {
		return "", queueconf.FileErrorf(prop.Line, "the references never end: %s; write one of the values out",
			strings.Join(chain, " -> "))
	}
	value, err := r.expand(target, target.Value, chain)
	r.expanded[name] = value
	return value, err
}
