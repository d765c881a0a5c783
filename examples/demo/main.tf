# Three reports that are useless if they come late. run.sh applies this to a
# cluster that fits two of them, and then gives one more time.

terraform {
  required_providers {
    yarn = {
      source = "yarnform/yarn"
    }
  }
}

provider "yarn" {} # reads YARN_ENDPOINTS and YARN_TOKEN_FILE

resource "yarn_queue_tree" "all" {
  queues = {
    "root.default" = { capacity = "40%" }
    "root.etl"     = { capacity = "60%", max_lifetime = "1h" }
  }
}

resource "yarn_application" "punctual" {
  name     = "punctual"
  queue    = yarn_queue_tree.all.queues["root.etl"].path
  command  = "sleep 3"
  lifetime = "15s"
}

resource "yarn_application" "overrun" {
  name     = "overrun"
  queue    = yarn_queue_tree.all.queues["root.etl"].path
  command  = "sleep 60"
  lifetime = "15s"
}

resource "yarn_application" "saved" {
  name     = "saved"
  queue    = yarn_queue_tree.all.queues["root.etl"].path
  command  = "sleep 16"
  lifetime = "15s" # too short

  # Submitted last, so that this is the one that has to wait.
  depends_on = [yarn_application.punctual, yarn_application.overrun]
}

locals {
  reports = [yarn_application.punctual, yarn_application.overrun, yarn_application.saved]
}

data "yarn_application_wait_time" "report" {
  count          = length(local.reports)
  application_id = local.reports[count.index].id
}

data "yarn_application_diagnosis" "saved" {
  application_id = yarn_application.saved.id
}

data "yarn_scheduler_activities" "etl" {
  queue = yarn_application.saved.effective_queue
}

output "table" {
  value = join("\n", formatlist(
    "%-9s %-31s %-9s %-9s %-11s %s",
    concat(["NAME"], local.reports[*].name),
    concat(["ID"], local.reports[*].id),
    concat(["LIFETIME"], local.reports[*].lifetime),
    concat(["STATE"], local.reports[*].state),
    concat(["END REASON"], [for report in local.reports : coalesce(report.end_reason, "-")]),
    concat(["WAITED"], [for wait in data.yarn_application_wait_time.report : try("${wait.am_wait_ms} ms", "unknown")]),
  ))
}

output "end_reasons" {
  value = join(" ", [for report in local.reports : coalesce(report.end_reason, "-")])
}

output "saved_id" {
  value = yarn_application.saved.id
}

output "diagnosis" {
  value = data.yarn_application_diagnosis.saved.message
}

output "activities" {
  value = data.yarn_scheduler_activities.etl.tree
}
