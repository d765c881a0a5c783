package acctest

import (
	"fmt"
	"strings"
)

// LongSleep is a command that outlasts every test, and still ends by itself if a test is killed.
const LongSleep = "sleep 600"

// TrueCommand is the line for a schedule's application that does nothing.
const TrueCommand = `command = "true"`

// ProviderBlock is a provider block with only the given lines.
func ProviderBlock(lines ...string) string {
	return "provider \"yarn\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

// Job is a yarn_application whose name is its label.
func Job(name, command string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_application\" %[1]q {\nname = %[1]q\ncommand = %[2]q\n%[3]s\n}\n",
		name, command, strings.Join(lines, "\n"))
}

// JobWithKey is a [Job] with an adoption_key made from its name.
func JobWithKey(name, command string, lines ...string) string {
	return Job(name, command, append(lines, fmt.Sprintf("adoption_key = %q", "Prod/"+name))...)
}

// IdleMaster is a [Job] declared as an ApplicationMaster, which on Hadoop takes a container and no JVM.
// It never registers, so it stays ACCEPTED.
func IdleMaster(name string, lines ...string) string {
	return Job(name, LongSleep, append(lines, "master {}")...)
}

// Lifetime is the line that sets a lifetime.
func Lifetime(text string) string { return fmt.Sprintf("lifetime = %q", text) }

// ImportBlock imports id to address.
func ImportBlock(address, id string) string {
	return fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", address, id)
}

// TimeoutBlock is a yarn_application_timeout that gives its deadline by one attribute.
func TimeoutBlock(label, id, attribute, value string) string {
	return fmt.Sprintf("resource \"yarn_application_timeout\" %q {\napplication_id = %q\n%s = %q\n}\n", label, id, attribute, value)
}

// ApplicationsBlock is a data source yarn_applications with the given filters.
func ApplicationsBlock(name string, lines ...string) string {
	return fmt.Sprintf("data \"yarn_applications\" %q {\n%s\n}\n", name, strings.Join(lines, "\n"))
}

// QueueBlock is a yarn_queue whose name is its label.
func QueueBlock(name string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_queue\" %[1]q {\nname = %[1]q\n%s\n}\n", name, strings.Join(lines, "\n"))
}

// TreeBlock is a yarn_queue_tree, given the entries of its queues.
func TreeBlock(label, queues string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_queue_tree\" %q {\nqueues = {\n%s\n}\n%s\n}\n", label, queues, strings.Join(lines, "\n"))
}

// RequiredProviders is the terraform block that names the provider.
const RequiredProviders = `
terraform {
  required_providers {
    yarn = { source = "yarnform/yarn" }
  }
}
`

// ScheduleBlock is a yarn_schedule whose name is its label. The lines are those of its application.
func ScheduleBlock(name, settings string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_schedule\" %[1]q {\nname = %[1]q\n%[2]s\napplication = {\n%[3]s\n}\n}\n",
		name, settings, strings.Join(lines, "\n"))
}
