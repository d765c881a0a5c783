package queueconf

import "strings"

// foreign is the rule for some of Hadoop's keys that rmserver does not honour.
type foreign struct {
	patterns []string
	// judge warns of the key or refuses it. q is nil for a key of the cluster.
	judge func(s *section, q *Queue, name, value string)
}

// kept is for keys that can be ignored whatever their value.
func kept(why string, patterns ...string) foreign {
	return foreign{patterns, func(s *section, _ *Queue, name, _ string) {
		s.ignore(name, "%s", why)
	}}
}

// keptAt is for keys that are refused unless they are blank or hold the
// harmless value. lack says what rmserver would fail to do.
func keptAt(harmless, lack string, patterns ...string) foreign {
	return foreign{patterns, func(s *section, _ *Queue, name, value string) {
		switch value = strings.TrimSpace(value); {
		case value == "" || sameValue(value, harmless):
			s.ignore(name, "%s", lack)
		case harmless == "":
			s.unsupported(name, "%s; remove the key", lack)
		default:
			s.unsupported(name, "%s; remove the key, or set it to %s", lack, harmless)
		}
	}}
}
