# Warns in every plan and apply while applications wait too long in a queue.
# Work that is still waiting counts, so the warning comes while it can help.
#
# It needs rmserver. Set YARN_ENDPOINTS and YARN_TOKEN_FILE.

terraform {
  required_version = ">= 1.5" # for check blocks

  required_providers {
    yarn = { source = "yarnform/yarn" }
  }
}

variable "queue" {
  description = "The queue to guard, with all below it."
  type        = string
  default     = "root.default"
}

variable "max_p95_seconds" {
  description = "How long 95% of applications may wait for their first container."
  type        = number
  default     = 30
}

# Inside the check block, this read would make every plan non-empty.
data "yarn_queue_wait_time" "guarded" {
  queue = var.queue
}

check "queue_wait" {
  assert {
    # p95_ms is null while nothing has waited within the window.
    condition = coalesce(data.yarn_queue_wait_time.guarded.p95_ms, 0) <= var.max_p95_seconds * 1000
    error_message = format(
      "The p95 wait in %s is %.1f s, above the limit of %v s. Waiting now, by reason: %s.",
      data.yarn_queue_wait_time.guarded.path,
      coalesce(data.yarn_queue_wait_time.guarded.p95_ms, 0) / 1000,
      var.max_p95_seconds,
      jsonencode(data.yarn_queue_wait_time.guarded.waiters_by_reason),
    )
  }
}
