terraform {
  required_providers {
    yarn = { source = "yarnform/yarn" }
  }
}

locals {
  queues = {
    "root.default" = { capacity = "100%", max_lifetime = "1h" }
  }
}

resource "yarn_queue_tree" "all" {
  queues = local.queues

  lifecycle {
    postcondition {
      condition = alltrue([
        for path, queue in local.queues : length(setsubtract(keys(queue), keys(self.queues[path]))) == 0
      ])
      error_message = "A name in local.queues is misspelled."
    }
  }
}
