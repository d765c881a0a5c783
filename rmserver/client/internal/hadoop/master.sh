# Starts Hadoop's DistributedShell master for a plain command.
# Given: attempts, instances, memory_mb, vcores, start_instance, and YARNFORM_JOB.
set -e

# Hadoop does not count an attempt that was preempted or lost with its node.
attempt=${CONTAINER_ID%_*}
if ((10#${attempt##*_} > attempts)); then
	echo "yarnform: a container was lost, and the command is not run again" >&2
	exit 1
fi

# In the form of Java's writeUTF: two bytes of length, and the text.
printf "\\0\\$(printf %o ${#start_instance})%s" "$start_instance" >shellCommands

# This log is the only lasting record of where each instance ran and how it ended.
cat >log4j.properties <<'END'
log4j.rootLogger=WARN,file
log4j.logger.org.apache.hadoop.yarn.applications.distributedshell=INFO
log4j.appender.file=org.apache.log4j.FileAppender
log4j.appender.file.file=${master.log}
log4j.appender.file.layout=org.apache.log4j.PatternLayout
log4j.appender.file.layout.ConversionPattern=%d{yyyy-MM-dd'T'HH:mm:ss.SSSZ} %p %m%n
END

# The JVM reserves little, because a node also limits virtual memory.
export MALLOC_ARENA_MAX=2
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx128m -Xss512k -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
	-XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=32m \
	-Dlog4j.configuration=file:log4j.properties "-Dmaster.log=$1/master.log" \
	org.apache.hadoop.yarn.applications.distributedshell.ApplicationMaster \
	--num_containers "$instances" --container_memory "$memory_mb" --container_vcores "$vcores" --priority 0 \
	--shell_env "YARNFORM_JOB=$YARNFORM_JOB"
