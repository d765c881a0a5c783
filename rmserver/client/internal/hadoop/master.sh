# Starts Hadoop's DistributedShell master for a plain command.
# Given: attempts, instances, memory_mb, vcores, start_instance, and YARNFORM_JOB.
set -e -o pipefail

# Hadoop does not count an attempt that was preempted or lost with its node.
attempt=${CONTAINER_ID%_*}
if ((10#${attempt##*_} > attempts)); then
	echo "yarnform: a container was lost, and the command is not run again" >&2
	exit 1
fi

# In the form of Java's writeUTF: two bytes of length, and the text.
printf "\\0\\$(printf %o ${#start_instance})%s" "$start_instance" >shellCommands

# This log is the only lasting record of where each instance ran and how it ended.
# Errors also go to the console, so that they explain a master that fails.
cat >log4j.properties <<'END'
log4j.rootLogger=WARN,file,console
log4j.logger.org.apache.hadoop.yarn.applications.distributedshell=INFO
log4j.appender.file=org.apache.log4j.FileAppender
log4j.appender.file.file=${master.log}
log4j.appender.file.layout=org.apache.log4j.PatternLayout
log4j.appender.file.layout.ConversionPattern=%d{yyyy-MM-dd'T'HH:mm:ss.SSSZ} %p %m%n
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.threshold=ERROR
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
END

# The master would report to the timeline server, and fail while that is down. It takes
# no settings as arguments, but Hadoop reads a file of this name beside the cluster's own.
mkdir overrides
cat >overrides/hadoop-site.xml <<'END'
<configuration>
  <property><name>yarn.timeline-service.enabled</name><value>false</value><final>true</final></property>
</configuration>
END
export CLASSPATH=$CLASSPATH:overrides

# Hadoop quotes only the last 4 KiB of stderr, which the frames of one exception would fill.
without_stack_frames() {
	while IFS= read -r line; do
		[[ $line == $'\t'* ]] || printf '%s\n' "$line"
	done
}

# The JVM reserves little, because a node also limits virtual memory.
export MALLOC_ARENA_MAX=2
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx128m -Xss512k -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
	-XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=32m \
	-Dlog4j.configuration=file:log4j.properties "-Dmaster.log=$1/master.log" \
	org.apache.hadoop.yarn.applications.distributedshell.ApplicationMaster \
	--num_containers "$instances" --container_memory "$memory_mb" --container_vcores "$vcores" --priority 0 \
	--shell_env "YARNFORM_JOB=$YARNFORM_JOB" 2>&1 | without_stack_frames >&2
