package acctest

import (
	"fmt"
	"strings"
)

func JobWithKey(name, command string, lines ...string) string {
	return Job(name, command, append(lines, fmt.Sprintf("adoption_key = %q", "Prod/"+name))...)
}

// IdleMaster is a job that takes a container and no JVM. It never registers, so it stays ACCEPTED.
func IdleMaster(name string, lines ...string) string {
	return Job(name, LongSleep, append(lines, "master {}")...)
}

// LongSleep outlasts every test, and still ends by itself if one is killed.
const LongSleep = "sleep 600"

// Job is a yarn_application whose name is its label.
func Job(name, command string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_application\" %[1]q {\nname = %[1]q\ncommand = %[2]q\n%[3]s\n}\n", name, command, strings.Join(lines, "\n"))
}

func ImportBlock(address, id string) string {
	return fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", address, id)
}

func TimeoutBlock(label, id, attribute, value string) string {
	return fmt.Sprintf("resource \"yarn_application_timeout\" %q {\napplication_id = %q\n%s = %q\n}\n", label, id, attribute, value)
}

func Lifetime(text string) string { return fmt.Sprintf("lifetime = %q", text) }

func ApplicationsBlock(name string, lines ...string) string {
	return fmt.Sprintf("data \"yarn_applications\" %q {\n%s\n}\n", name, strings.Join(lines, "\n"))
}

// QueueBlock is a yarn_queue whose name is its label.
func QueueBlock(name string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_queue\" %[1]q {\nname = %[1]q\n%s\n}\n", name, strings.Join(lines, "\n"))
}

func TreeBlock(label, queues string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_queue_tree\" %q {\nqueues = {\n%s\n}\n%s\n}\n", label, queues, strings.Join(lines, "\n"))
}

const RequiredProviders = `
terraform {
  required_providers {
    yarn = { source = "yarnform/yarn" }
  }
}
`

func ProviderBlock(lines ...string) string {
	return "provider \"yarn\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

// ScheduleBlock is a yarn_schedule whose name is its label. The lines are those of its application.
func ScheduleBlock(name, settings string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_schedule\" %[1]q {\nname = %[1]q\n%[2]s\napplication = {\n%[3]s\n}\n}\n", name, settings, strings.Join(lines, "\n"))
}

const TrueCommand = `command = "true"`
