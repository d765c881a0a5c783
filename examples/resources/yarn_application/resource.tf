# Four copies of a command. Edit lifetime and apply, and the same application
# has a new deadline.
resource "yarn_application" "report" {
  name      = "cdr-report"
  queue     = "root.etl"
  command   = "sh report.sh"
  files     = { "report.sh" = "echo \"part $YARN_SHELL_ID of $REGION\"" }
  instances = 4
  memory_mb = 256
  lifetime  = "2m"

  environment = { REGION = "north" }
}

# A migration that runs once for each schema version, and must succeed before
# the service starts.
resource "yarn_application" "migrate" {
  name     = "migrate"
  command  = "/opt/shop/bin/migrate"
  triggers = { schema_version = "42" }
  wait_for = "finished"

  queue_timeout = "5m"
  run_timeout   = "15m"
  on_destroy    = "wait"         # never kill it halfway
  adoption_key  = "shop/migrate" # if Terraform is killed, the next apply adopts the job; a tainted one runs again
}

resource "yarn_application" "service" {
  name       = "shop"
  command    = "exec /opt/shop/bin/serve"
  wait_for   = "running"
  depends_on = [yarn_application.migrate]

  grace_period = "30s" # from SIGTERM to SIGKILL

  timeouts {
    create = "5m"
  }
}
