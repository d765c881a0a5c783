# A PySpark job with a second module, on Hadoop or rmserver. With Java and Spark on this machine:
#
#   export HADOOP_CONF_DIR=/etc/hadoop/conf SPARK_HOME=/opt/spark
#   terraform init && terraform apply
#
# On rmserver, set these in place of HADOOP_CONF_DIR:
#
#   export YARN_ENDPOINTS=http://127.0.0.1:8088 YARN_TOKEN_FILE=~/.rmserver/token
#
# Then edit the lifetime, apply again, and ask the cluster for the deadline:
#
#   rmserver application -status "$(terraform output -raw id)"

terraform {
  required_providers {
    yarn = {
      source = "yarnform/yarn"
    }
  }
}

provider "yarn" {} # reads YARN_ENDPOINTS and YARN_TOKEN_FILE, or HADOOP_CONF_DIR and YARN_USER

resource "yarn_application" "billing" {
  name     = "billing"
  lifetime = "30m" # edit this line, plan, apply: same Spark job, new deadline

  # An edit of either file plans a new job.
  spark {
    application = "${path.module}/billing.py"
    py_files    = ["${path.module}/tariff.py"]
    args        = ["--calls", 1000, "--linger", var.linger_seconds]
    conf        = { "spark.executor.instances" = 1 }
  }
}

variable "linger_seconds" {
  description = "How long the job stays after it has printed its result, so that there is time to edit its lifetime."
  type        = number
  default     = 300
}

output "id" {
  value = yarn_application.billing.id
}

output "expiry_time" {
  value = yarn_application.billing.expiry_time
}

output "tracking_url" {
  # The job's own page, once an apply or a refresh sees it running. Before that: rmserver's web UI, or null on Hadoop.
  value = yarn_application.billing.tracking_url
}
