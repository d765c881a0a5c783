# go build -o master . && terraform init && terraform apply -var "master_binary=$PWD/master"

terraform {
  required_providers {
    yarn = {
      source = "yarnform/yarn"
    }
  }
}

provider "yarn" {} # reads YARN_ENDPOINTS and YARN_TOKEN_FILE

variable "master_binary" {
  description = "The absolute path of the program built from main.go. It must be the same on every node."
  type        = string
}

resource "yarn_application" "fan_out" {
  name        = "fan-out"
  command     = "exec \"$PROGRAM\""
  environment = { PROGRAM = var.master_binary }
  memory_mb   = 128 # of the master, which asks for its workers' containers itself
  wait_for    = "finished"

  master {}
}

data "yarn_application_wait_time" "fan_out" {
  application_id = yarn_application.fan_out.id
}

output "application_id" {
  value = yarn_application.fan_out.id
}

output "am_wait_ms" {
  description = "How long the master waited for its own container."
  value       = data.yarn_application_wait_time.fan_out.am_wait_ms
}

output "container_wait_ms" {
  description = "The sum of the waits for the workers' containers."
  value       = data.yarn_application_wait_time.fan_out.container_wait_ms
}
