data "yarn_application_wait_time" "report" {
  application_id = "application_1767225600000_0042"
}

output "wait_to_start_ms" {
  value = data.yarn_application_wait_time.report.am_wait_ms
}

output "container_wait_ms_by_size" {
  value = {
    for size in coalesce(data.yarn_application_wait_time.report.by_size, []) :
    "${size.memory_mb} MB, ${size.vcores} vcores" => size.container_wait_ms
  }
}
