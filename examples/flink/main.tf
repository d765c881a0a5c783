# A Flink streaming job on Hadoop or rmserver, in application mode. With Java, Hadoop and Flink on this machine:
#
#   export HADOOP_CONF_DIR=/etc/hadoop/conf HADOOP_HOME=/opt/hadoop FLINK_HOME=/opt/flink
#   export TF_VAR_jar=$FLINK_HOME/examples/streaming/TopSpeedWindowing.jar
#   terraform init && terraform apply
#
# On rmserver, set these in place of HADOOP_CONF_DIR:
#
#   export YARN_ENDPOINTS=http://127.0.0.1:8088 YARN_TOKEN_FILE=~/.rmserver/token
#
# The job runs until its lifetime ends, or until terraform destroy.

terraform {
  required_providers {
    yarn = {
      source = "yarnform/yarn"
    }
  }
}

provider "yarn" {} # reads YARN_ENDPOINTS and YARN_TOKEN_FILE, or HADOOP_CONF_DIR and YARN_USER

resource "yarn_application" "stream" {
  name     = "stream"
  queue    = var.queue
  lifetime = "30m" # edit this line, plan, apply: same Flink job, new deadline

  # A jar with other content plans a new job.
  flink {
    application = var.jar
    conf = {
      "parallelism.default"             = 1
      "taskmanager.memory.process.size" = "1024m"
    }
  }
}

variable "jar" {
  description = "The job's jar. If its manifest names no class to run, add main_class to the flink block."
  type        = string
}

variable "queue" {
  description = "The queue to run in. An edit moves the job."
  type        = string
  default     = "default"
}

output "id" {
  value = yarn_application.stream.id
}

output "tracking_url" {
  # The job's own page, once an apply or a refresh sees it running. Before that: rmserver's web UI, or null on Hadoop.
  value = yarn_application.stream.tracking_url
}
