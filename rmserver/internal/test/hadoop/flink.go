package hadoop

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

const flinkVersion = "2.3.0"

// flinkScript stands for Flink's bin/flink, which PyPI's package lacks. Like that, it has no jars
// of Hadoop's but those in HADOOP_CLASSPATH, and it takes options for the JVM from JVM_ARGS.
const flinkScript = `#!/bin/sh
set -f
home=%s
: "${FLINK_CONF_DIR:=$home/conf}"
: "${FLINK_LIB_DIR:=$(cd "$home/lib" && pwd -P)}"
: "${FLINK_PLUGINS_DIR:=$home/plugins}"
export FLINK_CONF_DIR FLINK_LIB_DIR FLINK_PLUGINS_DIR
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" %s $JVM_ARGS $FLINK_ENV_JAVA_OPTS \
	"-Dlog4j.configurationFile=file:$FLINK_CONF_DIR/log4j-cli.properties" \
	-classpath "$FLINK_LIB_DIR/*:$HADOOP_CLASSPATH:$HADOOP_CONF_DIR:$YARN_CONF_DIR" \
	org.apache.flink.client.cli.CliFrontend "$@"
`

// flinkOpens lets Flink's serializers into the JDK's classes.
var flinkOpens = []string{
	openJavaLang,
	"--add-opens=java.base/java.util=ALL-UNNAMED",
	"--add-exports=java.base/sun.net.util=ALL-UNNAMED",
	"--add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
}

const flinkConfig = `jobmanager.memory.process.size: 768m
taskmanager.memory.process.size: 1024m
parallelism.default: 1
env.java.opts.all: %s
`

// flinkClientLog prints what the client does on YARN, as Flink's own settings do.
const flinkClientLog = `rootLogger.level = WARN
rootLogger.appenderRef.out.ref = out
logger.yarn.name = org.apache.flink.yarn
logger.yarn.level = INFO
logger.hadoop.name = org.apache.hadoop
logger.hadoop.level = INFO
appender.out.name = out
appender.out.type = Console
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %d %p %c - %m%n
`

// flinkContainerLog writes jobmanager.log and taskmanager.log.
const flinkContainerLog = `rootLogger.level = INFO
rootLogger.appenderRef.file.ref = file
appender.file.name = file
appender.file.type = File
appender.file.fileName = ${sys:log.file}
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %d %p %c - %m%n
`

func (f *Frameworks) installFlink(ctx context.Context) error {
	dir, err := fetchPythonPackage(ctx, "apache-flink-libraries", flinkVersion)
	if err != nil {
		return err
	}
	pyflink, err := f.place(ctx, filepath.Join(dir, "pyflink"))
	if err != nil {
		return err
	}
	if err := writeHome(f.FlinkHome, map[string]string{
		"bin/flink":                 fmt.Sprintf(flinkScript, shellWords(f.FlinkHome), shellWords(quickStartFlags...)+" "+shellWords(flinkOpens...)),
		"conf/config.yaml":          fmt.Sprintf(flinkConfig, strings.Join(flinkOpens, " ")),
		"conf/log4j-cli.properties": flinkClientLog,
		"conf/log4j.properties":     flinkContainerLog,
	}); err != nil {
		return err
	}
	return linkInto(f.FlinkHome, pyflink, "lib")
}
