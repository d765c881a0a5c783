#!/bin/sh
# Runs examples/spark against a private rmserver, extends the job's lifetime, prints its waits and cleans up.
set -eu
. "$(dirname "$0")/common.sh"
. "$(dirname "$0")/server.sh"

pyspark=pyspark==4.3.0
command -v java >/dev/null || fail "Spark needs Java 17 or later on PATH"
command -v python3 >/dev/null || fail "PySpark needs python3 on PATH"

# Containers see no home directory, and root's run as nobody. So Spark is installed here, and a system's Python comes first.
chmod 755 "$tmp"
heading "pip install $pyspark, into a temporary directory"
(umask 022 && python3 -m pip install --no-deps --no-compile --target "$tmp/python" "$pyspark") >"$tmp/pip.log" 2>&1 ||
	fail "pip said: $(cat "$tmp/pip.log")"
spark=$tmp/python/pyspark
mkdir -p "$spark/conf" "$tmp/work"
cat >"$spark/conf/spark-defaults.conf" <<END
spark.yarn.jars local:$spark/jars/*
spark.pyspark.python $(PATH=/usr/bin:$PATH && command -v python3)
spark.driver.memory 512m
spark.executor.memory 512m
spark.ui.enabled false
spark.yarn.appMasterEnv.SPARK_LOCAL_IP 127.0.0.1
spark.executorEnv.SPARK_LOCAL_IP 127.0.0.1
END

cp "$(dirname "$0")"/../spark/main.tf "$(dirname "$0")"/../spark/*.py "$tmp/work"
printf 'provider "yarn" {\n  spark_home = "%s"\n}\n' "$spark" >"$tmp/work/spark_override.tf"
cat >"$tmp/work/report.tf" <<'END'
data "yarn_application_wait_time" "billing" {
  application_id = yarn_application.billing.id
}

output "waits" {
  value = format("AM wait: %d ms\nExecutor wait: %d ms",
  data.yarn_application_wait_time.billing.am_wait_ms, data.yarn_application_wait_time.billing.container_wait_ms)
}
END
install_provider

heading "A private rmserver: no Hadoop, and no configuration"
node_memory_mb=2048
start_server || fail "rmserver did not start: $(cat "$tmp/server.log")"
echo "$endpoint" | indent
quietly init

heading "terraform apply: a PySpark job with a lifetime of 30 minutes. Its driver prints"
applied=yes
quietly apply -auto-approve
id=$(tf output -raw id)
before=$(tf output -raw expiry_time)
rmserver() { YARN_ENDPOINTS=$endpoint YARN_TOKEN_FILE=$token_file "$bin/rmserver" "$@"; }
tries=300
until rmserver logs --container driver --file stdout "$id" >"$tmp/stdout" 2>&1 && grep -q '^national: ' "$tmp/stdout"; do
	tries=$((tries - 1))
	[ "$tries" -gt 0 ] || fail "the job printed no result: $(rmserver why "$id")"
	sleep 1
done
grep ' cents$' "$tmp/stdout" | indent

heading "Edit one line, terraform plan, and terraform apply"
sed 's/lifetime = "30m"/lifetime = "2h"/' "$tmp/work/main.tf" >"$tmp/edited.tf"
mv "$tmp/edited.tf" "$tmp/work/main.tf"
quietly plan -no-color -out=edit.tfplan
sed -n -e '/# yarn_application\..* will be/,/^$/p' -e '/^Plan:/p' "$tmp/tf.log" | indent
quietly apply edit.tfplan
[ "$(tf output -raw id)" = "$id" ] && [ "$(tf output -raw expiry_time)" != "$before" ] || fail "the edit did not move the deadline of $id"

heading "How long it waited for its containers, from yarn_application_wait_time"
show waits
quietly destroy -auto-approve
applied=

heading "Unmodified Spark ran on rmserver, and an edit moved the deadline of the same job."
