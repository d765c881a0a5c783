package hadoopconf

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// logSettings sends a client's log to standard error. Without a file of them, MapReduce shows no progress.
const logSettings = `hadoop.root.logger=INFO,console
log4j.rootLogger=${hadoop.root.logger}
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{1}: %m%n
`

// sites returns the settings of each file.
func sites() map[string]map[string]string {
	return map[string]map[string]string{
		"core-site.xml":   coreSite(),
		"yarn-site.xml":   yarnSite(),
		"mapred-site.xml": mapredSite(),
		"ssl-client.xml": {
			"ssl.client.truststore.location": reference(varTrustStore),
			"ssl.client.truststore.type":     "pkcs12",
		},
	}
}

// reference returns the text that Hadoop replaces with a variable whenever it reads a setting.
func reference(variable string) string { return "${env." + variable + "}" }

// coreSite also has the settings of WebHDFS, whose client does not load hdfs-site.xml. It presents the servers
// as the NameNodes of one name service, so neither a staged file's URL nor a token holds an address.
func coreSite() map[string]string {
	const service = hadooptoken.NameService
	site := map[string]string{
		"hadoop.rpc.protection": reference(varProtection),
		// Hadoop waits a second before each of ten tries, and only then applies the intervals of yarn-site.xml.
		"ipc.client.connect.retry.interval": "200",
		// This is the default from Hadoop 3.4. An older client would wait for ever for a server that hangs, and miss the failover.
		"ipc.client.rpc-timeout.ms": "120000",

		"fs.defaultFS":                reference(varScheme) + "://" + service,
		"dfs.nameservices":            service,
		"dfs.ha.namenodes." + service: reference(varIDs),

		"dfs.client.failover.proxy.provider." + service: "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
		// The client does not pause after a refused connection, so only a large number outlasts a restart.
		"dfs.http.client.retry.max.attempts": "1000000",
		// After other errors it doubles a pause, and gives up when that overflows to a negative number.
		// A power of two does so at the fewest counts of retries.
		"dfs.http.client.failover.sleep.base.millis": "256",
		"dfs.http.client.failover.sleep.max.millis":  "1000",
		// While the first server's machine is off, every client would wait a minute for it.
		"dfs.webhdfs.socket.connect-timeout": "5s",
		// The client turns an IP address into a name before it checks the certificate, and 127.0.0.1 into localhost.
		"hadoop.ssl.hostname.verifier": "DEFAULT_AND_LOCALHOST",
	}
	for _, id := range serverIDs(MaxEndpoints) {
		for _, key := range []string{"dfs.namenode.http-address.", "dfs.namenode.https-address."} {
			site[key+service+"."+id] = reference(addressVariable(id))
		}
	}
	return site
}

func yarnSite() map[string]string {
	const rm = "yarn.resourcemanager."
	site := map[string]string{
		rm + "ha.enabled": reference(varHA),
		rm + "ha.rm-ids":  reference(varIDs),

		// The defaults, 30 s and 10 s, would stall a job long after a restart is over.
		rm + "connect.retry-interval.ms":                    "500",
		"yarn.client.nodemanager-connect.retry-interval-ms": "500",
		// A submission is durable, and a kill under way, when its call returns.
		"yarn.client.application-client-protocol.poll-interval-ms": "50",

		// A master shows its pages only to this address, which is that of its own node.
		"yarn.web-proxy.address": reference("NM_HOST") + ":" + reference("NM_PORT"),
		// Flink would warn of a rounding that does not happen.
		"yarn.scheduler.minimum-allocation-mb": "1",
		"yarn.application.classpath":           classPath("common", "hdfs", "yarn"),
	}
	ids := serverIDs(MaxEndpoints)
	for _, key := range []string{"address", "scheduler.address", "webapp.address"} {
		site[rm+key] = reference(addressVariable(ids[0]))
		for _, id := range ids {
			site[rm+key+"."+id] = reference(addressVariable(id))
		}
	}
	return site
}

func mapredSite() map[string]string {
	return map[string]string{
		"mapreduce.framework.name":        "yarn",
		"mapreduce.application.classpath": classPath("common", "hdfs", "yarn", "mapreduce"),

		// With a dash alone, the default applies only if the variable is not set.
		"mapreduce.jobhistory.address": reference(NoHistoryServer + "-0.0.0.0:10020"),
		// Nothing reads a job's history, so it stays in the job's staging directory, and goes with it.
		"mapreduce.jobhistory.intermediate-done-dir": "${mapreduce.job.dir}/history",
		// The server drops a page at port 0, so an ended job links to the web UI and not to a history server.
		"mapreduce.jobhistory.webapp.address": "0.0.0.0:0",

		// Reducers wait for an agent that restarts, and do not have its maps run again.
		"mapreduce.reduce.shuffle.fetch.retry.enabled": "true",

		"yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": "250",
		"mapreduce.client.completion.pollinterval":              "250",
		"mapreduce.client.progressmonitor.pollinterval":         "250",
	}
}

// classPath lists a node's configuration, the jars of some parts of Hadoop, and its HADOOP_CLASSPATH.
// The variables are the shell's, which expands them in the container.
func classPath(parts ...string) string {
	homes := map[string]string{
		"common": "$HADOOP_COMMON_HOME", "hdfs": "$HADOOP_HDFS_HOME", "yarn": "$HADOOP_YARN_HOME", "mapreduce": "$HADOOP_MAPRED_HOME",
	}
	entries := []string{"$HADOOP_CONF_DIR"}
	for _, part := range parts {
		dir := homes[part] + "/share/hadoop/" + part
		entries = append(entries, dir+"/*", dir+"/lib/*")
	}
	return strings.Join(append(entries, "$HADOOP_CLASSPATH"), ",")
}
