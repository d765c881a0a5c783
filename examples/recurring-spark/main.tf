# A recurring report of two steps, the second of them in Spark. Each step is a child
# of the schedule's run, so the run's lifetime bounds them all.
#
# It needs rmserver, and Java, Python and Spark on its nodes. Set YARN_ENDPOINTS and YARN_TOKEN_FILE, then:
#
#   terraform init && terraform apply -var spark_home=/opt/spark
#
# The web UI lists each run with its steps, and "rmserver logs ID" prints a run's report.

terraform {
  required_providers {
    yarn = { source = "yarnform/yarn" }
  }
}

variable "spark_home" {
  description = "Where Spark is on every node, outside home directories."
  type        = string
}

variable "every" {
  description = "How often the report runs."
  type        = string
  default     = "5m"
}

variable "useful_for" {
  description = "How long all steps together may take, time in the queue included."
  type        = string
  default     = "2m"
}

resource "yarn_schedule" "report" {
  name     = "spark-report"
  interval = var.every

  application = {
    command              = "sh steps.sh"
    submits_applications = true # as the user who applies this
    lifetime             = var.useful_for
    memory_mb            = 1536 # Spark's driver runs here

    environment = { SPARK_HOME = var.spark_home }
    files       = { for name in ["steps.sh", "report.py"] : name => file("${path.module}/${name}") }
  }
}
