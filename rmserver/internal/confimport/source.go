// Package confimport turns the capacity scheduler's configuration into HCL.
//
// [Read] takes a file in any of the forms that people keep it in, and [Stored] a
// server's reply. [Source.Convert] gives each key to an attribute of the provider or to
// a properties map; the few that can go to neither are named in a note.
//
// The package opens no file and no connection, so nothing that a file refers to is fetched.
package confimport

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Source is a configuration, with one value for each key.
type Source struct {
	// Remarks say how unusual parts of a file were interpreted, such as a repeated key.
	Remarks []string

	properties map[string]queueconf.FileProperty
	// stored says that a server holds these values. They are then taken as they
	// are, since the provider will compare them with the server's.
	stored bool
}

func (s *Source) remark(line int, format string, args ...any) {
	s.Remarks = append(s.Remarks, queueconf.FileErrorf(line, format, args...).Error())
}

// Stored returns the configuration of a server.
func Stored(conf api.SchedulerConf) *Source {
	s := &Source{properties: map[string]queueconf.FileProperty{}, stored: true}
	for _, p := range conf.Properties {
		s.properties[p.Name] = queueconf.FileProperty{Name: p.Name, Value: p.Value}
	}
	return s
}

// Read reads capacity-scheduler.xml, lines of key=value, or a saved reply of
// scheduler-conf. A ${name} stands for its entry in defined, or else for the file's key.
// An error is a [*queueconf.FileError].
func Read(data []byte, defined map[string]string) (*Source, error) {
	s := &Source{properties: map[string]queueconf.FileProperty{}}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	read := readLines
	start := strings.TrimSpace(text)
	switch {
	case start == "":
		return nil, queueconf.FileErrorf(0, "the file is empty; give a capacity-scheduler.xml")
	case start[0] == '<':
		read = readXML
	case start[0] == '{':
		read = readJSON
	}
	properties, err := read(text)
	if err != nil {
		return nil, err
	}
	for _, prop := range properties {
		if err := s.add(prop); err != nil {
			return nil, err
		}
	}
	if err := s.resolve(defined); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(s.properties)) {
		s.normalize(s.properties[key])
	}
	return s, nil
}

// add follows Hadoop: the last value wins, unless it is empty or an earlier one is final.
func (s *Source) add(prop queueconf.FileProperty) error {
	prop.Name = strings.TrimSpace(prop.Name)
	if prop.Name == "" || strings.ContainsFunc(prop.Name, isSpace) {
		return queueconf.FileErrorf(prop.Line, "%.80q is not a key; write one name without spaces, such as %sroot.queues",
			prop.Name, api.ConfPrefix)
	}
	earlier, repeated := s.properties[prop.Name]
	switch {
	case !repeated || earlier.Value == "":
	case earlier.Final:
		s.remark(prop.Line, "%s is final on line %d, so Hadoop ignores this value", prop.Name, earlier.Line)
		return nil
	case prop.Value == "":
		s.remark(prop.Line, "%s is empty here, so Hadoop keeps the value on line %d", prop.Name, earlier.Line)
		return nil
	case earlier.Value != prop.Value:
		s.remark(prop.Line, "%s is also on line %d; the last value wins", prop.Name, earlier.Line)
	}
	s.properties[prop.Name] = prop
	return nil
}

func isSpace(r rune) bool { return strings.TrimSpace(string(r)) == "" }

// normalize removes what has no meaning: padding, the case of a boolean, and keys that set nothing.
func (s *Source) normalize(prop queueconf.FileProperty) {
	trimmed := strings.TrimSpace(prop.Value)
	switch {
	case isACL(prop.Name):
	case trimmed == "" && prop.Value != "" && blankHasMeaning(prop.Name):
		prop.Value = " "
	case strings.EqualFold(trimmed, "true"), strings.EqualFold(trimmed, "false"):
		prop.Value = strings.ToLower(trimmed)
	default:
		prop.Value = trimmed
	}
	s.properties[prop.Name] = prop
	switch {
	case prop.Value == "":
		s.remark(prop.Line, "%s is left out: it has no value, which Hadoop reads as not set", prop.Name)
	case prop.Name == "capacity-scheduler" && prop.Value == "null", prop.Name == "yarn.webservice.mutation-api.version":
		s.remark(prop.Line, "%s is left out: it is no setting, but a mark of the program that wrote the file", prop.Name)
	default:
		return
	}
	delete(s.properties, prop.Name)
}

func lastSegment(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// isACL reports whether spaces carry meaning in the key's value.
func isACL(key string) bool {
	return strings.HasPrefix(lastSegment(key), "acl_") || lastSegment(key) == "acl"
}

// blankHasMeaning reports whether a space means "none" for the key, where an empty value would inherit the parent's.
func blankHasMeaning(key string) bool {
	return lastSegment(key) == queueconf.KeyLabels || lastSegment(key) == queueconf.KeyDefaultLabel
}
