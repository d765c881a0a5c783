//go:build all

package application_test

import "testing"

func TestHadoopRunsACheckoutOnWindows(t *testing.T) {
	t.Parallel()
	for kind, line := range map[string]string{"plain command": `wait_for = "finished"`, "master": "master {}"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := onJobsHadoop(t).NewWorkspace("")
			checkOut(w, true, w.Dir+"/result", line)
			w.Apply()
			expectResult(w, windowsResult)
			checkOut(w, false, w.Dir+"/result", line)
			w.ExpectEmptyPlan()
		})
	}
}
