package api

import (
	"maps"
	"regexp"
	"slices"
)

// marker matches what Hadoop's nodes replace in a launch. Braces around anything but a name, as in JSON, are none.
var marker = regexp.MustCompile(`<LOG_DIR>|<CPS>|\{\{[A-Za-z_]\w*\}\}`)

// HasMarkers reports whether the command or the environment has <LOG_DIR>, <CPS> or {{NAME}}. See [Launch.Verbatim].
func (l Launch) HasMarkers() bool {
	return marker.MatchString(l.Commands.Command) || slices.ContainsFunc(slices.Collect(maps.Values(l.Environment)), marker.MatchString)
}

// ReplaceMarkers returns text with each <LOG_DIR>, <CPS> and {{NAME}} replaced.
func ReplaceMarkers(text string, replace func(marker string) string) string {
	return marker.ReplaceAllStringFunc(text, replace)
}
