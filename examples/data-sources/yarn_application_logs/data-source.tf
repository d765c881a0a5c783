resource "yarn_application" "count" {
  name     = "count-rows"
  command  = "wc -l < /data/calls.csv"
  wait_for = "finished"
}

data "yarn_application_logs" "count" {
  application_id = yarn_application.count.id
  tail_bytes     = 1024
}

# The cluster forgets a job and its logs in time. This keeps the result of each run in the state.
resource "terraform_data" "rows" {
  input            = data.yarn_application_logs.count.containers[0].stdout
  triggers_replace = yarn_application.count.id

  lifecycle {
    ignore_changes = [input]
  }
}

resource "yarn_application" "report" {
  name     = "report"
  command  = "echo counted ${trimspace(terraform_data.rows.output)} calls"
  wait_for = "finished"
}

output "rows" {
  value = trimspace(terraform_data.rows.output)
}
