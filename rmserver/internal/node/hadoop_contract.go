package node

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"net"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// addOpens prints the options that MapReduce needs on a Java that has modules. Java 8 would refuse them.
const addOpens = `$(test ! -e "$JAVA_HOME/lib/modules" || echo --add-opens=java.base/java.lang=ALL-UNNAMED ` +
	`--add-exports=java.base/sun.net.dns=ALL-UNNAMED --add-exports=java.base/sun.net.util=ALL-UNNAMED)`

// hadoopMarkers replaces what a NodeManager does, as plain text, in the command and in every variable.
var hadoopMarkers = strings.NewReplacer("{{", "$", "}}", "", "<CPS>", ":", "<LOG_DIR>", logDirReference, "<ADD_OPENS>", addOpens)

// addHadoopContract gives out the command and the variables of a launch that came over RPC, and all that such a launch expects of its node.
func (l launcher) addHadoopContract(out *executor.Launch, w api.WantedContainer) error {
	if strings.ContainsAny(l.workDir, " \t\n") { // Hadoop's clients quote no path in their commands
		return fmt.Errorf("a Hadoop job cannot run under %q, which has a space; "+
			"give the node a --data-dir (as root, a --work-dir) without one", l.workDir)
	}
	tokens, err := hadooptoken.ParseFile(w.Launch.Hadoop.Credentials)
	if err != nil {
		return fmt.Errorf("its credentials are %w", err)
	}
	tokens.Add(w.Launch.Hadoop.Tokens...)
	if err := l.addHadoopClient(out, tokens.Bytes()); err != nil {
		return err
	}
	out.LogDir, out.AppDir, out.ShuffleToken = true, true, w.Launch.Hadoop.ShuffleToken
	out.HadoopAdvice = l.hadoopAdvice()

	// The job can override these. A JVM's many threads would otherwise each take an arena of malloc's.
	out.Environment["MALLOC_ARENA_MAX"], out.Environment["HADOOP_USER_NAME"] = "4", w.User
	script := launchScript{
		shell: "bash", preamble: "mkdir -p tmp", variables: map[string]string{},
		command: hadoopMarkers.Replace(w.Launch.Commands.Command),
	}
	for name, value := range w.Launch.Environment {
		if !shellName.MatchString(name) {
			return fmt.Errorf("a shell cannot set the variable %q; name it with letters, digits and _", name)
		}
		script.variables[name] = hadoopMarkers.Replace(value)
	}
	for _, name := range []string{"PWD", tokenFileVariable, executor.LogDirVariable, executor.LocalDirVariable} {
		delete(script.variables, name)
	}
	maps.Copy(script.variables, l.nodeVariables(w.User))
	script.addTo(out)
	return nil
}

// nodeVariables returns those that a job cannot override, as they stand in a [launchScript].
func (l launcher) nodeVariables(user string) map[string]string {
	host, port, _ := net.SplitHostPort(l.port.current().address)
	number, _ := strconv.ParseUint(port, 10, 16)
	user = doubleQuoted.Replace(user)
	return map[string]string{
		"USER": user, "LOGNAME": user, "JVM_PID": "$$", "LOCAL_USER_DIRS": "$" + executor.LocalDirVariable,
		"NM_HOST": doubleQuoted.Replace(host), "NM_PORT": port, "NM_HTTP_PORT": port,
		"NM_AUX_SERVICE_mapreduce_shuffle": base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, uint32(number))),
	}
}
