package application_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// checkOut writes a configuration with Unix line ends, or as Windows saves it. The job leaves in
// result what its script says, and then its file of data.
func checkOut(w *acctest.Workspace, windows bool, result string, lines ...string) {
	for name, text := range map[string]string{
		"main.tf": `resource "yarn_application" "job" {
			name    = "job"
			command = <<-EOT
				. ./vars

				./run.sh \
					>>` + result + `
			EOT
			files       = { for name in ["run.sh", "vars", "data.csv"] : name => file(name) }
			environment = {
				NOTE = <<-EOT
					two
					lines
				EOT
			}
			triggers = { script = file("run.sh") }
			` + strings.Join(lines, "\n") + "\n}\n",
		"run.sh":   "#!/bin/sh\nif true; then\n\techo \"<$WHO>\"\nfi\ncat data.csv\n",
		"vars":     "export WHO=ada\n",
		"data.csv": "a,b\n1,2\n",
	} {
		if windows {
			text = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		w.Write(name, text)
	}
}

const windowsResult = "<ada>\n\ufeffa,b\r\n1,2\r\n"

func expectResult(w *acctest.Workspace, want string) {
	w.T.Helper()
	rmtest.Eventually(w.T, "the job has written", func() bool { return strings.Contains(w.Read("result"), "1,2") })
	if got := w.Read("result"); got != want {
		w.T.Errorf("the job wrote %q, want %q", got, want)
	}
}

func TestCheckoutOnWindowsRunsAndLineEndsAloneRerunNothing(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w, lines := h.NewWorkspace(""), []string{`wait_for = "finished"`, `adoption_key = "job"`}
	result := w.Dir + "/result"
	checkOut(w, true, result, lines...)
	w.Apply()
	checkOut(w, false, result, lines...)
	w.ExpectEmptyPlan()

	other := h.NewWorkspace("")
	checkOut(other, false, result, lines...)
	other.Run("apply -auto-approve", "Adopted")
	checkOut(other, true, result, lines...)
	other.ExpectEmptyPlan()
	expectResult(w, windowsResult)

	w.Write("data.csv", "a,b\n1,2\n\n")
	w.Run("plan", "must be replaced")
}

// The tag is the one that release 0.1.0 gave this job with the command "true\r\ntrue\r\n".
func TestJobThatTheFirstReleaseHashedWithCRLFIsAdopted(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	var config string
	ids := map[string]string{}
	for label, command := range map[string]string{"same": `true\r\ntrue\r\n`, "unix": `true\ntrue\n`} {
		ids[label] = h.SubmitOutside("report", "true", func(s *api.Submission) {
			s.Tags.Tag = []string{"terraform-key:" + label, "terraform-job:0e9cf6c0057424bcb097980b"}
		})
		config += `resource "yarn_application" "` + label + `" {
			name         = "report"
			command      = "` + command + `"
			adoption_key = "` + label + `"
		}
		`
	}
	w := h.NewWorkspace(config)
	w.Apply()
	for label, id := range w.IDs() {
		if id != ids[label] {
			t.Errorf("%s is %s, want the earlier %s", label, id, ids[label])
		}
	}
}

func TestErrorNamesLineEndsWhereAScriptWasTakenForData(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	job := func(label, command, file string) string {
		return `resource "yarn_application" "` + label + `" {
			name     = "` + label + `"
			command  = "for s in ` + file + `; do ` + command + `; done"
			files    = { "` + file + `" = "true\r\ntrue\r\n" }
			wait_for = "finished"
		}
		`
	}
	jobs := func(file string) string { return job("sh", "sh $s", file) + job("bash", "bash $s", file) }
	w := h.NewWorkspace(jobs("f") + job("progress", `printf '1%%\\r2%%\\n' >&2; false`, "f"))
	out := strings.Join(strings.Fields(w.Fail("apply -auto-approve", "name it *.sh")), " ")
	if failed, advised := strings.Count(out, "did not succeed"), strings.Count(out, "Windows line ends"); failed != 3 || advised != 2 {
		t.Errorf("%d jobs failed and %d errors name line ends, want 3 and 2:\n%s", failed, advised, out)
	}
	h.NewWorkspace(jobs("f.sh")).Apply()
}
