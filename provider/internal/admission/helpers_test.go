package admission_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
)

// expectWarnings plans, and checks that exactly the resources with the given labels are warned of, each with its text.
func expectWarnings(w *acctest.Workspace, want map[string]string) {
	w.T.Helper()
	got := map[string]string{}
	for line := range strings.Lines(w.Run("plan -json")) { // which does not merge warnings
		var message struct {
			Diagnostic *struct{ Summary, Detail, Address string }
		}
		if err := json.Unmarshal([]byte(line), &message); err == nil && message.Diagnostic != nil {
			_, label, _ := strings.Cut(message.Diagnostic.Address, ".")
			got[label] += message.Diagnostic.Summary + ": " + message.Diagnostic.Detail + "\n"
		}
	}
	for _, label := range acctest.UnionOfKeys(got, want) {
		if text, expected := want[label]; !expected || !strings.Contains(got[label], text) {
			w.T.Errorf("the plan says of %s: %q, want %q", label, got[label], text)
		}
	}
}

// jobIn is an application that is given a queue by name.
func jobIn(label, queue string, lines ...string) string {
	return acctest.IdleMaster(label, append(lines, fmt.Sprintf("queue = %q", queue))...)
}

// scheduleIn is a schedule whose application is given a queue by name.
func scheduleIn(label, queue string, settings ...string) string {
	return acctest.ScheduleBlock(label, strings.Join(append(settings, `cron = "@yearly"`), "\n"),
		acctest.TrueCommand, fmt.Sprintf("queue = %q", queue))
}
