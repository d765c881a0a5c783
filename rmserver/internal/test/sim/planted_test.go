//go:build all

package sim

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// faultMarker starts a comment that names the statement on its line, as in
//
//	c.moveWait(now, a, q.Path) // fault point: move-wait
//
// So a fault follows its statement through any rename, and into any file of the module.
const faultMarker = "// fault point: "

// Each fault is planted in the real source, through the compiler's overlay. The usual
// seeds must then fail, by the check that is there for it.
func TestPlantedFaultsAreCaught(t *testing.T) {
	faults := []struct {
		effect, point string
		caughtBy      Check
	}{
		{"a lost container keeps its resources", "end-lost-container", Accounting},
		{"a restart numbers containers from 1 again", "resume-container-ids", Launches},
		{"a command that failed runs again", "retry-only-lost", Launches},
		{"a shortened deadline is not enforced", "apply-new-deadline", Deadlines},
		{"an application ends before its last process", "note-exit", EndTimes},
		{"a move leaves its wait behind", "move-wait", Waits},
		{"a user's limit is taken for a full cluster", "diagnose-user-limit", Diagnoses},
		{"a worker that can never fit beside its AM reserves a node", "avoid-own-am", Reservations},
		{"AMs fill the cluster", "leave-room-for-workers", Admission},
		{"a deadlock is taken for a full cluster", "diagnose-deadlock", Diagnoses},
		{"a failed AM gets no second attempt", "begin-next-attempt", Progress},
		{"a restart gives Hadoop's AM its containers again", "store-sent-event", Protocol},
		{"an ask that crosses a grant gets too many", "count-unseen-grants", Protocol},
		{"a container that is never started stays", "expire-unused", Progress},
	}
	points := findFaultPoints(t)
	if len(points) != len(faults) {
		t.Errorf("the source marks %v, and the test has %d faults", slices.Sorted(maps.Keys(points)), len(faults))
	}
	for _, fault := range faults {
		t.Run(fault.effect, func(t *testing.T) {
			point, found := points[fault.point]
			if !found {
				t.Fatalf("no statement has the comment %q", faultMarker+fault.point)
			}
			args := []string{"test", "-overlay", writeOverlay(t, point), "-vet=off", "-run", "EverySeed", "."}
			out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
			_, first, _ := strings.Cut(string(out), "-seed=")
			first, _, _ = strings.Cut(first, "\n")
			t.Logf("seed %.200s", first)
			if err == nil || !strings.Contains(string(out), " ms, "+string(fault.caughtBy)+": ") {
				t.Errorf("the check of %s did not catch it: %v\n%.3000s", fault.caughtBy, err, out)
			}
		})
	}
}

// faultPoint is a source file with one fault planted in it.
type faultPoint struct{ path, faulty string }

// findFaultPoints searches the module's packages that the simulation imports.
func findFaultPoints(t *testing.T) map[string]faultPoint {
	t.Helper()
	const listFiles = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	paths, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", listFiles, ".").Output()
	must(t, err)
	points := map[string]faultPoint{}
	for _, path := range strings.FieldsFunc(string(paths), func(r rune) bool { return r == '\n' }) {
		source, err := os.ReadFile(path)
		must(t, err)
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, source, parser.ParseComments|parser.SkipObjectResolution)
		must(t, err)
		for _, group := range file.Comments {
			comment := group.List[0]
			name, marked := strings.CutPrefix(comment.Text, faultMarker)
			if !marked {
				continue
			}
			lines := files.File(comment.Pos())
			statement := statementOn(file, lines, lines.Line(comment.Pos()))
			if _, repeated := points[name]; repeated || statement == nil {
				t.Fatalf("%v: the fault point %s is repeated, or no statement starts on its line", files.Position(comment.Pos()), name)
			}
			points[name] = faultPoint{path, disable(string(source), lines, statement)}
		}
	}
	return points
}

// statementOn returns the outermost statement that starts on a line, or nil.
func statementOn(file *ast.File, lines *token.File, line int) ast.Stmt {
	for node := range ast.Preorder(file) {
		if statement, ok := node.(ast.Stmt); ok && lines.Line(node.Pos()) == line {
			return statement
		}
	}
	return nil
}

// disable makes the condition of an if or a case false, and skips any other statement.
// The code stays in place, so that no variable or import becomes unused.
func disable(source string, lines *token.File, statement ast.Stmt) string {
	wrap := func(node ast.Node, before, after string) string {
		start, end := lines.Offset(node.Pos()), lines.Offset(node.End())
		return source[:start] + before + source[start:end] + after + source[end:]
	}
	switch statement := statement.(type) {
	case *ast.IfStmt:
		return wrap(statement.Cond, "false && (", ")")
	case *ast.CaseClause:
		return wrap(statement.List[0], "false && (", ")")
	default:
		return wrap(statement, "if false { ", " }")
	}
}

// writeOverlay returns the path of a file for the -overlay flag of go test.
func writeOverlay(t *testing.T, point faultPoint) string {
	t.Helper()
	dir := t.TempDir()
	faulty, overlay := filepath.Join(dir, "faulty.go"), filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(faulty, []byte(point.faulty), 0o600))
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{point.path: faulty}})
	must(t, err)
	must(t, os.WriteFile(overlay, replacements, 0o600))
	return overlay
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
