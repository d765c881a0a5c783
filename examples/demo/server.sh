# The private rmserver of run.sh and spark.sh, and their clean-up. The caller sets node_memory_mb.
token_file=$tmp/data/token
server=  # its process id, while it runs
applied= # set while applications may be running

start_server() {
	rm -f "$tmp/data/endpoint"
	"$bin/rmserver" serve --listen 127.0.0.1:0 --data-dir "$tmp/data" --node-memory-mb "$node_memory_mb" --node-vcores 4 >>"$tmp/server.log" 2>&1 &
	server=$!
	tries=300
	until [ -s "$tmp/data/endpoint" ]; do
		tries=$((tries - 1))
		[ "$tries" -gt 0 ] && kill -0 "$server" 2>/dev/null || return 1
		sleep 0.1 2>/dev/null || sleep 1
	done
	endpoint=$(cat "$tmp/data/endpoint")
}

stop_server() {
	if [ -n "$server" ]; then
		kill "$server" 2>/dev/null || :
		wait "$server" 2>/dev/null || :
		server=
	fi
}

clean_up() {
	trap '' HUP INT PIPE TERM
	if [ -n "$applied" ]; then
		# Containers outlive the server, which a Ctrl-C has reached too. It takes one to end them.
		stop_server
		{ start_server && tf destroy -auto-approve >/dev/null 2>&1; } || echo "Could not destroy the jobs. Each ends with its lifetime." >&2
	fi
	stop_server
	rm -rf "$tmp"
}
trap clean_up EXIT
