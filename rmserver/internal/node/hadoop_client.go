package node

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadoopconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

const (
	tokenFileVariable = "HADOOP_TOKEN_FILE_LOCATION" //nolint:gosec // the name of a variable
	// These are in the working directory. Spark uploads all of its configuration directory, so the tokens lie outside it.
	tokenFileName = "container_tokens"
	confDirName   = ".yarn-conf"
)

func (l launcher) hadoopServer() hadoopconf.Server {
	return hadoopconf.Server{Endpoints: strings.Split(l.endpoints, ","), Protection: l.port.current().rpc.Protection, CAFile: l.caFile}
}

// addHadoopClient lets Hadoop's client library reach the server from a container, as the holder
// of the tokens in tokenFile. It also says where Java and Hadoop are, unless the launch does.
func (l launcher) addHadoopClient(out *executor.Launch, tokenFile []byte) error {
	server := l.hadoopServer()
	files, err := server.Files()
	if err != nil {
		return err
	}
	variables, err := server.Variables(confDirName)
	if err != nil {
		return err
	}
	for name, data := range files {
		addPrivateFile(out, path.Join(confDirName, name), data)
	}
	addPrivateFile(out, tokenFileName, tokenFile)

	out.Paths = map[string]string{tokenFileVariable: tokenFileName}
	for name, value := range variables {
		if strings.HasPrefix(value, confDirName) {
			out.Paths[name] = value
		} else {
			out.Environment[name] = value
		}
	}
	l.addHomes(out)
	return nil
}

// addHomes says where Java and Hadoop are on this node, unless the launch does.
func (l launcher) addHomes(out *executor.Launch) {
	for name, value := range l.homes {
		if _, set := out.Environment[name]; !set {
			out.Environment[name] = value
		}
	}
}

// hadoopAdvice says what to do if a container does not find Hadoop's jars.
func (l launcher) hadoopAdvice() string {
	var settings []string
	for _, name := range []string{"HADOOP_HOME", "HADOOP_CLASSPATH"} {
		if value := l.homes[name]; value != "" {
			settings = append(settings, fmt.Sprintf("%s=%.300s", name, value))
		}
	}
	const where = "where the containers' user can read them, outside that user's home directory"
	if len(settings) == 0 {
		return "The node has no Hadoop. MapReduce and Flink need its jars on every node, " + where +
			". Install them, and restart the agent with HADOOP_HOME or HADOOP_CLASSPATH set."
	}
	return fmt.Sprintf("The node has %s. Check that this leads to Hadoop's jars, %s.", strings.Join(settings, " and "), where)
}

// hadoopHomes returns the variables that say where this machine has Java and Hadoop.
// They come from passed, which every container gets, or else from the agent's environment.
func hadoopHomes(javaHome string, passed map[string]string) map[string]string {
	lookUp := func(name string) string { return cmp.Or(passed[name], os.Getenv(name)) }
	homes := map[string]string{"JAVA_HOME": javaHome, "HADOOP_HOME": lookUp("HADOOP_HOME"), "HADOOP_CLASSPATH": lookUp("HADOOP_CLASSPATH")}
	for _, name := range []string{"HADOOP_COMMON_HOME", "HADOOP_HDFS_HOME", "HADOOP_YARN_HOME", "HADOOP_MAPRED_HOME"} {
		homes[name] = cmp.Or(lookUp(name), homes["HADOOP_HOME"])
	}
	maps.DeleteFunc(homes, func(_, value string) bool { return value == "" })
	return homes
}
