package node

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// logDirReference is what <LOG_DIR> becomes in a [launchScript].
const logDirReference = "${" + executor.LogDirVariable + "}"

// doubleQuoted escapes text so that a shell reads it unchanged between double quotes.
var doubleQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`")

// addExpanded gives out the command and the variables of a REST submission, with their markers
// expanded. Unlike in a launch that came over RPC, no other character gains a meaning.
func (l launcher) addExpanded(out *executor.Launch, launch *api.Launch) {
	l.addHomes(out)
	script := launchScript{shell: "/bin/sh", variables: map[string]string{}, command: expandMarkers(launch.Commands.Command)}
	for name, value := range launch.Environment {
		_, secret := launch.Secrets[name]
		expanded := expandMarkers(value)
		if secret || !shellName.MatchString(name) || expanded == doubleQuoted.Replace(value) {
			out.Environment[name] = value
		} else {
			script.variables[name] = expanded
		}
	}
	out.LogDir = true
	script.addTo(out)
}

// expandMarkers returns text as it must stand between double quotes.
func expandMarkers(text string) string {
	return api.ReplaceMarkers(doubleQuoted.Replace(text), func(marker string) string {
		switch marker {
		case "<LOG_DIR>":
			return logDirReference
		case "<CPS>":
			return ":"
		}
		return "${" + strings.Trim(marker, "{}") + "}"
	})
}
