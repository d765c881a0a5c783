# Runs one instance of a plain command in a container of DistributedShell.
# Given: command, instances, variables, write_files, and YARN_SHELL_ID.

# The command alone writes to stderr. Hadoop quotes the other file when a container fails.
exec 3>&2 2>>"${PRELAUNCH_ERR:-$1/prelaunch.err}"
unset YARNFORM_JOB

# The master replaces a lost container under a new number, whose success would hide the loss.
if ((YARN_SHELL_ID > instances)); then
	echo "yarnform: a container was lost, and the command is not run again" >&2
	exit 1
fi

mkdir work && cd work && write_files || exit 1
env -- "${variables[@]}" "YARN_SHELL_ID=$YARN_SHELL_ID" /bin/sh -c "$command" </dev/null 2>&3 3>&-
code=$?
((code == 0)) || echo "yarnform: instance $YARN_SHELL_ID exited with code $code" >&2

# A node takes these codes for its own doing, and then quotes nothing.
case $code in 137 | 143 | 154) exit 1 ;; esac
exit "$code"
