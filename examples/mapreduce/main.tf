# Hadoop's own word count, as a MapReduce job on Hadoop or rmserver. With Java and Hadoop on this machine:
#
#   export HADOOP_CONF_DIR=/etc/hadoop/conf HADOOP_HOME=/opt/hadoop
#   export TF_VAR_jar=$(ls "$HADOOP_HOME"/share/hadoop/mapreduce/hadoop-mapreduce-examples-*.jar)
#   terraform init && terraform apply
#
# On rmserver, set these in place of HADOOP_CONF_DIR:
#
#   export YARN_ENDPOINTS=http://127.0.0.1:8088 YARN_TOKEN_FILE=~/.rmserver/token
#
# On rmserver, and on Hadoop without HDFS, the job reads input/ and writes counts/ in this directory.
# With HDFS they are in your home there, so first run:
#
#   hdfs dfs -put input input

terraform {
  required_providers {
    yarn = {
      source = "yarnform/yarn"
    }
  }
}

provider "yarn" {} # reads YARN_ENDPOINTS and YARN_TOKEN_FILE, or HADOOP_CONF_DIR and YARN_USER

resource "yarn_application" "word_count" {
  name     = "word count" # a program that names its job has the last word, and this one chooses the same
  lifetime = "30m"
  wait_for = "finished"

  mapreduce {
    application = var.jar
    main_class  = "wordcount" # this jar holds many programs, and picks one by its name
    args        = [var.input, var.output]
    conf        = { "mapreduce.job.reduces" = 1 }
  }
}

variable "jar" {
  description = "The path of hadoop-mapreduce-examples-VERSION.jar."
  type        = string
}

variable "input" {
  description = "The directory with the text, as the cluster sees it."
  type        = string
  default     = "input"
}

variable "output" {
  description = "The directory for the counts. MapReduce refuses one that exists."
  type        = string
  default     = "counts"
}

output "counts" {
  value = "${var.output}/part-r-00000"
}

output "final_status" {
  value = yarn_application.word_count.final_status
}
