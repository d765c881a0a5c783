package hadoop

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// hadoopScript stands for Hadoop's bin/hadoop, which no jar holds.
const hadoopScript = `#!/bin/sh
set -f
home=%s
jars=%s
: "${HADOOP_CONF_DIR:=$home/etc/hadoop}"
[ ! -f "$HADOOP_CONF_DIR/hadoop-env.sh" ] || . "$HADOOP_CONF_DIR/hadoop-env.sh"
classpath=$HADOOP_CONF_DIR:$jars${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}
case ${1-} in
classpath) echo "$classpath" ;;
jar)
	shift
	exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" %s "-Dhadoop.home.dir=$home" \
		"-Dlog4j.configuration=file:$home/etc/hadoop/log4j.properties" $HADOOP_OPTS $HADOOP_CLIENT_OPTS \
		-classpath "$classpath" org.apache.hadoop.util.RunJar "$@"
	;;
*)
	echo "usage: hadoop jar|classpath ..." >&2
	exit 2
	;;
esac
`

// fetchMapReduce returns the jars that MapReduce adds to those of [DefaultVersion].
func fetchMapReduce(ctx context.Context) (jarSet, error) {
	artifacts := []artifact{{"io.netty", "netty-codec-http", "4.1.118.Final", "*"}} // for the shuffle
	for _, name := range []string{"core", "common", "jobclient", "app", "shuffle", "hs"} {
		artifacts = append(artifacts, hadoopArtifact("mapreduce-client-"+name, DefaultVersion).alone())
	}
	return fetchJars(ctx, "mapreduce", artifacts...)
}

func (f *Frameworks) installMapReduce(ctx context.Context) error {
	r, err := resolve(ctx, DefaultVersion)
	if err != nil {
		return err
	}
	own, err := fetchMapReduce(ctx)
	if err != nil {
		return err
	}
	examples, err := fetchJars(ctx, "mapreduce-examples", hadoopArtifact("mapreduce-examples", DefaultVersion).alone())
	if err != nil {
		return err
	}
	for _, set := range []*jarSet{&r.jarSet, &own, &examples} {
		lib, err := f.place(ctx, set.lib())
		if err != nil {
			return err
		}
		set.dir = filepath.Dir(lib)
	}
	// The same path as in Hadoop's own distribution.
	const share = "share/hadoop/mapreduce"
	const examplesJar = "hadoop-mapreduce-examples-" + DefaultVersion + ".jar"
	f.MapReduceExamples = filepath.Join(f.HadoopHome, share, examplesJar)

	jars := r.jars() + ":" + own.jars()
	f.Env = append(f.Env, "HADOOP_CLASSPATH="+jars)
	if err := writeHome(f.HadoopHome, map[string]string{
		"bin/hadoop":            fmt.Sprintf(hadoopScript, shellWords(f.HadoopHome), shellWords(jars), shellWords(r.jvmFlags()...)),
		"etc/hadoop/" + logFile: fmt.Sprintf(logSettings, "INFO"),
	}); err != nil {
		return err
	}
	return linkInto(filepath.Dir(f.MapReduceExamples), examples.lib(), examplesJar)
}

// configureMapReduce has the nodes serve the shuffle, and writes mapred-site.xml.
func (c *Cluster) configureMapReduce(ctx context.Context) error {
	if !c.options.MapReduce {
		return nil
	}
	if c.Version != DefaultVersion {
		return fmt.Errorf("only %s has MapReduce", DefaultVersion)
	}
	own, err := fetchMapReduce(ctx)
	if err != nil {
		return err
	}
	// A shuffle that is loaded from a class path of its own fails every fetch.
	c.classPath = append(c.classPath, own.jars())
	c.conf.yarn[nm+"aux-services"] = "mapreduce_shuffle"
	c.conf.yarn[nm+"aux-services.mapreduce_shuffle.class"] = "org.apache.hadoop.mapred.ShuffleHandler"

	site, err := siteXML(map[string]string{
		"mapreduce.framework.name":        "yarn",
		"mapreduce.application.classpath": strings.Join(c.classPath, ","),
		"mapreduce.shuffle.port":          "0", // in yarn-site.xml, MapReduce's default would override it

		"yarn.app.mapreduce.am.resource.mb":  "768",
		"yarn.app.mapreduce.am.command-opts": "-Xmx384m",
		"mapreduce.map.memory.mb":            "512",
		"mapreduce.reduce.memory.mb":         "512",
		"mapreduce.task.io.sort.mb":          "8",

		"yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": "200",
		"mapreduce.client.completion.pollinterval":              "200",
	}, nil)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(c.ConfDir, "mapred-site.xml"), site)
}
