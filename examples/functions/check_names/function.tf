terraform {
  required_providers {
    yarn = { source = "yarnform/yarn" }
  }
}

resource "yarn_queue_tree" "all" {
  queues = provider::yarn::check_names("yarn_queue_tree.queues", {
    "root.default" = { capacity = "40%" }
    "root.etl"     = { capacity = "60%", submit_acl = { groups = ["data-eng"] } }
  })
}

resource "yarn_schedule" "report" {
  name = "report"
  cron = "@hourly"

  application = provider::yarn::check_names("yarn_schedule.application", {
    queue    = yarn_queue_tree.all.queues["root.etl"].path
    command  = "/opt/billing/report"
    lifetime = "10m"
  })
}
