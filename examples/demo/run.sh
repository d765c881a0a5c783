#!/bin/sh
# Runs main.tf against a private rmserver, checks the outcome and cleans up.
set -eu
. "$(dirname "$0")/common.sh"
. "$(dirname "$0")/server.sh"
node_memory_mb=512

mkdir "$tmp/work"
cp "$(dirname "$0")/main.tf" "$tmp/work"
install_provider

heading "A private rmserver, large enough for two reports"
start_server || fail "rmserver did not start: $(cat "$tmp/server.log")"
echo "$endpoint" | indent
quietly init

heading "terraform apply: three reports that need 3 s, 60 s and 16 s, each with a lifetime of 15 s"
applied=yes
quietly apply -auto-approve
saved_id=$(tf output -raw saved_id)
show table

heading "Is the third one running, and if not, why? From yarn_application_diagnosis and yarn_scheduler_activities"
show diagnosis
echo
show activities

heading "It will not make it. Edit one line, and terraform plan"
sed 's/"15s" # too short/"1m"/' "$tmp/work/main.tf" >"$tmp/edited.tf"
diff "$tmp/work/main.tf" "$tmp/edited.tf" | grep '^[<>]' | indent
mv "$tmp/edited.tf" "$tmp/work/main.tf"
quietly plan -no-color -out=edit.tfplan
echo
sed -n -e '/# yarn_application\..* will be/,/^$/p' -e '/^Plan:/p' "$tmp/tf.log" | indent
grep -q '^Plan: 0 to add, 1 to change, 0 to destroy' "$tmp/tf.log" || fail "the edit did not plan one update in place"
grep -q 'expiry_time *= ".*" -> ".*"' "$tmp/tf.log" || fail "the plan did not show the old and the new expiry_time"

heading "terraform apply, then about 20 s until all three have ended"
quietly apply edit.tfplan
tries=90
while tf output -raw end_reasons | grep -q -e -; do
	tries=$((tries - 1))
	[ "$tries" -gt 0 ] || fail "the reports did not end: $(tf output -raw table)"
	sleep 1
	quietly apply -refresh-only -auto-approve
done
show table
echo
show activities

[ "$(tf output -raw end_reasons)" = "SUCCEEDED LIFETIME SUCCEEDED" ] || fail "the end reasons should be SUCCEEDED, LIFETIME and SUCCEEDED"
[ "$(tf output -raw saved_id)" = "$saved_id" ] || fail "the edit replaced the application"
quietly plan -no-color
grep -q '^No changes' "$tmp/tf.log" || fail "the last plan is not empty: $(cat "$tmp/tf.log")"
quietly destroy -auto-approve
applied=

heading "One finished in time, one was killed at its deadline, and one was saved by the edit."
