package node

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// tokenVariables may hold the agent's own token.
var tokenVariables = []string{"YARN_TOKEN", "YARN_TOKEN_FILE"}

// baseEnvironment returns what every container starts from. It includes a variable of
// the agent's own only if passed names it.
func baseEnvironment(user string, passed []string) map[string]string {
	env := map[string]string{
		"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		"LANG": "C.UTF-8", "USER": user, "LOGNAME": user,
	}
	if runtime.GOOS == "darwin" {
		env["PATH"], env["LANG"] = "/opt/homebrew/bin:"+env["PATH"], "en_US.UTF-8"
	}
	for _, entry := range passed {
		name, value, set := strings.Cut(entry, "=")
		if !set {
			value, set = os.LookupEnv(name)
		}
		if set {
			env[name] = value
		}
	}
	return env
}

// ValidateEnvironment checks an entry of [Isolation.Environment].
func ValidateEnvironment(entry string) error {
	if slices.Contains(tokenVariables, entry) {
		return fmt.Errorf("%s would give every container the node's token; "+
			"give an application its own, in its secret environment", entry)
	}
	name, value, _ := strings.Cut(entry, "=")
	return api.ValidateVariable(name, value)
}
