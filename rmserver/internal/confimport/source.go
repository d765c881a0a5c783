// Package confimport turns the capacity scheduler's configuration into HCL.
//
// [Read] takes a file in any of the forms that people keep it in, and [Stored] a
// server's reply. [Source.Convert] gives each key to an attribute of the provider or to
// a properties map; the few that can go to neither are named in a note.
//
// The package opens no file and no connection, so nothing that a file refers to is fetched.
package confimport

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Source is a configuration, with one value for each key.
type Source struct {
	// Remarks say what was made of the way in which a file is written.
	Remarks []string

	settings map[string]setting
	// stored says that a server holds these values. They are then taken as they
	// are, since the provider will compare them with the server's.
	stored bool
}

// setting is one mention of a key.
type setting struct {
	key, value string
	line       int // 0 if there is none
	final      bool
}

// Error is what makes a file broken or ambiguous.
type Error struct {
	Line  int // 0 if it is the whole file
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

func errorAt(line int, format string, args ...any) error {
	return &Error{line, fmt.Sprintf(format, args...)}
}

func (s *Source) remark(line int, format string, args ...any) {
	s.Remarks = append(s.Remarks, errorAt(line, format, args...).Error())
}

// Stored returns the configuration of a server.
func Stored(conf api.SchedulerConf) *Source {
	s := &Source{settings: map[string]setting{}, stored: true}
	for _, p := range conf.Properties {
		s.settings[p.Name] = setting{key: p.Name, value: p.Value}
	}
	return s
}

// Read reads capacity-scheduler.xml, lines of key=value, or a saved reply of
// scheduler-conf. A ${name} stands for its entry in defined, or else for the file's key.
// An error is an [*Error].
func Read(data []byte, defined map[string]string) (*Source, error) {
	s := &Source{settings: map[string]setting{}}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	read := readLines
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errorAt(0, "the file is empty; give a capacity-scheduler.xml")
	case start[0] == '<':
		read = readXML
	case start[0] == '{':
		read = readJSON
	}
	mentions, err := read(text)
	if err != nil {
		return nil, err
	}
	for _, m := range mentions {
		if err := s.add(m); err != nil {
			return nil, err
		}
	}
	if err := s.resolve(defined); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(s.settings)) {
		s.tidy(s.settings[key])
	}
	return s, nil
}

// add follows Hadoop: the last value wins, unless it is empty or an earlier one is final.
func (s *Source) add(m setting) error {
	if m.key = strings.TrimSpace(m.key); m.key == "" || strings.ContainsFunc(m.key, isSpace) {
		return errorAt(m.line, "%.80q is not a key; write one name without spaces, such as %sroot.queues", m.key, api.ConfPrefix)
	}
	earlier, repeated := s.settings[m.key]
	switch {
	case !repeated || earlier.value == "":
	case earlier.final:
		s.remark(m.line, "%s is final on line %d, so Hadoop ignores this value", m.key, earlier.line)
		return nil
	case m.value == "":
		s.remark(m.line, "%s is empty here, so Hadoop keeps the value on line %d", m.key, earlier.line)
		return nil
	case earlier.value != m.value:
		s.remark(m.line, "%s is also on line %d; the last value wins", m.key, earlier.line)
	}
	s.settings[m.key] = m
	return nil
}

func isSpace(r rune) bool { return strings.TrimSpace(string(r)) == "" }

// tidy takes away what has no meaning: padding, the case of a switch, and keys that set nothing.
func (s *Source) tidy(m setting) {
	switch trimmed := strings.TrimSpace(m.value); {
	case isACL(m.key):
	case trimmed == "" && m.value != "" && blankHasMeaning(m.key):
		m.value = " "
	case strings.EqualFold(trimmed, "true"), strings.EqualFold(trimmed, "false"):
		m.value = strings.ToLower(trimmed)
	default:
		m.value = trimmed
	}
	s.settings[m.key] = m
	switch {
	case m.value == "":
		s.remark(m.line, "%s is left out: it has no value, which Hadoop reads as not set", m.key)
	case m.key == "capacity-scheduler" && m.value == "null", m.key == "yarn.webservice.mutation-api.version":
		s.remark(m.line, "%s is left out: it is no setting, but a mark of the program that wrote the file", m.key)
	default:
		return
	}
	delete(s.settings, m.key)
}

func lastStep(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// isACL reports whether spaces carry meaning in the key's value.
func isACL(key string) bool {
	return strings.HasPrefix(lastStep(key), "acl_") || lastStep(key) == "acl"
}

// blankHasMeaning reports whether a space says "none" where no value would inherit.
func blankHasMeaning(key string) bool {
	return lastStep(key) == queueconf.KeyLabels || lastStep(key) == queueconf.KeyDefaultLabel
}
