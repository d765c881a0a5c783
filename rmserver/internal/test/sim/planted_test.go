//go:build all

package sim

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each fault is planted in the real source, through the compiler's overlay. The usual
// seeds must then fail, by the check that is there for it.
func TestPlantedFaultsAreCaught(t *testing.T) {
	for name, fault := range map[string]struct {
		file, right, wrong string
		caughtBy           Check
	}{
		"a lost container keeps its room": {
			"cluster/container.go", "c.sched.Release(k.sched)", "if !e.lost { c.sched.Release(k.sched) }", Books},
		"a restart numbers containers from 1 again": {
			"cluster/restore.go", "Seq: attempt.Containers}", "Seq: 0}", Launches},
		"a shortened deadline is not watched": {
			"cluster/timeouts.go", "c.saveApp(a)\n\t\t\tc.watch(a)", "c.saveApp(a)", Deadlines},
		"a move leaves its wait behind": {
			"cluster/update.go", "c.moveWait(now, a, q.Path)", "", Waits},
		"a user's limit is taken for a full cluster": {
			"scheduler/diagnosis.go", "if v, over := s.overUserLimit(ask); over {", "if v, over := s.overUserLimit(ask); over && false {", Diagnoses},
		"a failed master gets no second attempt": {
			"cluster/app.go", "case a.attempt().Outcome != nil:", "case false:", Progress},
	} {
		t.Run(name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("..", "..", "core", fault.file))
			must(t, err)
			source, err := os.ReadFile(path)
			must(t, err)
			if strings.Count(string(source), fault.right) != 1 {
				t.Fatalf("%s no longer holds %q once; plant the fault anew", fault.file, fault.right)
			}
			planted, overlay := filepath.Join(t.TempDir(), "planted.go"), filepath.Join(t.TempDir(), "overlay.json")
			must(t, os.WriteFile(planted, []byte(strings.Replace(string(source), fault.right, fault.wrong, 1)), 0o600))
			replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{path: planted}})
			must(t, err)
			must(t, os.WriteFile(overlay, replacements, 0o600))

			out, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-run", "EverySeed", ".").CombinedOutput()
			_, first, _ := strings.Cut(string(out), "-seed=")
			first, _, _ = strings.Cut(first, "\n")
			if t.Logf("seed %.200s", first); err == nil || !strings.Contains(string(out), " ms, "+string(fault.caughtBy)+": ") {
				t.Errorf("the check of %s did not catch it: %v\n%.3000s", fault.caughtBy, err, out)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
