data "yarn_application_diagnosis" "report" {
  application_id = "application_1767225600000_0042"
}

output "why_it_waits" {
  value = data.yarn_application_diagnosis.report.message
}

output "held_by" {
  value = [
    for holder in coalesce(data.yarn_application_diagnosis.report.blockers, []) :
    "${holder.name} of ${holder.user}, until ${coalesce(holder.expiry_time, "it ends")}"
  ]
}

# Warn in every plan if the application can never start as things are.
check "report_can_start" {
  assert {
    condition     = data.yarn_application_diagnosis.report.waiting_helps != false
    error_message = coalesce(data.yarn_application_diagnosis.report.remedy, "The report cannot start as things are.")
  }
}
