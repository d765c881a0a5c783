package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

// The rules of the layout. Packages are named by their directory.
const (
	modulePrefix = "github.com/yarnform/terraform-provider-yarn/"
	internalDir  = "rmserver/internal/"
	apiDir       = "rmserver/api"
	clientDir    = "rmserver/client"
	protocolDir  = clientDir + "/protocol"
	queueconfDir = "rmserver/queueconf"
	retryDir     = "rmserver/retry"
	nodeDir      = internalDir + "node"
	acctestDir   = "provider/internal/acctest" // only tests import it, and it starts real servers
)

var (
	// topLevel is all that may stand at the top, beside dot-files.
	topLevel = []string{
		"main.go", "provider", "rmserver", "examples", "templates", "docs",
		"go.mod", "go.sum", "GNUmakefile", "README.md", "LICENSE", "CONTRIBUTING.md",
	}

	// publicPackages are the only ones that another module can import.
	publicPackages = []string{"provider", apiDir, clientDir, protocolDir, "rmserver/am", "rmserver/rmtest", queueconfDir, retryDir}

	// outsiders reach the server only over the wire. Beside its own packages,
	// each may import these from the module.
	outsiders = map[string][]string{
		apiDir:        nil,
		clientDir:     {apiDir, queueconfDir, retryDir},
		"provider":    {apiDir, clientDir, queueconfDir, retryDir},
		"rmserver/am": {apiDir, protocolDir, retryDir},
		nodeDir:       {apiDir, protocolDir, retryDir, internalDir + "fileutil"},
	}

	// purePackages give the same output for the same input, so a history can be replayed.
	purePackages  = []string{internalDir + "core", queueconfDir}
	impureImports = []string{"os", "net", "sync", "log", "math/rand", "crypto/rand", "syscall", "io/ioutil", "golang.org/x/sys"}
	clockFuncs    = []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "NewTimer", "NewTicker", "Tick"}
)

func TestPackagesKeepToTheImportRules(t *testing.T) {
	for _, breach := range importBreaches(t, os.DirFS("..")) {
		t.Error(breach)
	}
}

func TestAgentAndSDKLinkOnlyTheClientsTransport(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", modulePrefix+"rmserver/am", modulePrefix+nodeDir).Output()
	if err != nil {
		t.Fatal(err)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		dir := strings.TrimPrefix(dep, modulePrefix)
		if inTree(dir, clientDir) && dir != protocolDir && dir != clientDir+"/internal/transport" {
			t.Errorf("the agent or package am links %s", dir)
		}
	}
}

func TestTopLevelIsFixed(t *testing.T) {
	entries, err := os.ReadDir("..")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains(topLevel, name) || strings.HasPrefix(name, ".") || name == "bin" || name == "dist" {
			continue
		}
		if exec.CommandContext(t.Context(), "git", "-C", "..", "check-ignore", "--quiet", "--", name).Run() != nil {
			t.Errorf("%s does not belong at the top level, which holds only dot-files and %s", name, strings.Join(topLevel, ", "))
		}
	}
}

func TestImportRulesCatchEachBreach(t *testing.T) {
	own := func(dir string) string { return "import _ " + strconv.Quote(modulePrefix+dir) }
	for _, c := range []struct{ file, source, want string }{
		{"rmserver/api/a.go", `import _ "github.com/google/btree"`, "only the standard library"},
		{"rmserver/api/a.go", own(clientDir), "only the standard library"},
		{"rmserver/client/a.go", own(internalDir + "core/cluster"), "over the wire"},
		{"rmserver/am/a.go", own("rmserver/rmtest"), "over the wire"},
		{"provider/internal/b/a.go", own(internalDir + "core/scheduler"), "over the wire"},
		{"rmserver/internal/node/exec/a.go", own(internalDir + "store"), "over the wire"},
		{"rmserver/internal/core/scheduler/a.go", `import _ "sync/atomic"`, "is pure"},
		{"rmserver/internal/core/record/a.go", `import _ "math/rand/v2"`, "is pure"},
		{"rmserver/internal/core/cluster/a.go", own(internalDir + "store"), "is pure"},
		{"rmserver/internal/core/deadlines/a.go", `import clock "time"; var now = clock.Now`, "time.Now"},
		{"rmserver/internal/core/deadlines/a.go", `import . "time"`, "with a dot"},
		{"rmserver/internal/core/waittime/a.go", `func f() { go f() }`, "goroutine"},
		{"rmserver/helpers/a.go", ``, "public"},

		{"rmserver/internal/core/deadlines/a.go", `import "time"; func f(a, b time.Time) bool { return a.After(b) }`, ""},
		{"rmserver/internal/core/cluster/a.go", own(internalDir + "core/scheduler"), ""},
		{"rmserver/internal/core/cluster/a_test.go", `import _ "os"`, ""},
		{"rmserver/internal/node/a.go", own(nodeDir + "/exec"), ""},
	} {
		got := importBreaches(t, fstest.MapFS{c.file: {Data: []byte("package p; " + c.source)}})
		if c.want == "" && len(got) > 0 || c.want != "" && !strings.Contains(strings.Join(got, "\n"), c.want) {
			t.Errorf("%s with %q: got %q, want %q", c.file, c.source, got, c.want)
		}
	}
}

// importBreaches reads the source of every platform and build tag. Tests are exempt.
func importBreaches(t *testing.T, repo fs.FS) []string {
	t.Helper()
	var breaches []string
	err := fs.WalkDir(repo, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name == "bin" || entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(repo, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, breach := range fileBreaches(path.Dir(name), file) {
			breaches = append(breaches, name+": "+breach)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return breaches
}

func fileBreaches(dir string, file *ast.File) (breaches []string) {
	report := func(format string, args ...any) { breaches = append(breaches, fmt.Sprintf(format, args...)) }
	if file.Name.Name != "main" && !slices.Contains(strings.Split(dir, "/"), "internal") && !slices.Contains(publicPackages, dir) {
		report("%s would be public for good; move it under %s", dir, internalDir)
	}

	pure := inTree(dir, purePackages...)
	timeName := ""
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, "\"`")
		local, isLocal := strings.CutPrefix(imported, modulePrefix)
		if host, _, _ := strings.Cut(imported, "/"); dir == apiDir && strings.Contains(host, ".") {
			report("imports %s, but api imports only the standard library", imported)
		}
		for outsider, allowed := range outsiders {
			if isLocal && inTree(dir, outsider) && dir != acctestDir && !inTree(local, outsider) && !slices.Contains(allowed, local) {
				report("imports %s, but %s reaches the server only over the wire", local, outsider)
			}
		}
		if pure && (inTree(imported, impureImports...) || isLocal && local != apiDir && !inTree(local, purePackages...)) {
			report("imports %s, but the package is pure", imported)
		}
		if imported == "time" {
			if timeName = "time"; spec.Name != nil {
				timeName = spec.Name.Name
			}
		}
	}
	if !pure {
		return breaches
	}

	if timeName == "." {
		report("imports time with a dot, which would hide a use of the clock")
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.GoStmt:
			report("starts a goroutine, but the package is pure")
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && x.Name == timeName && slices.Contains(clockFuncs, node.Sel.Name) {
				report("uses time.%s, but the package is pure; take the time as an argument", node.Sel.Name)
			}
		}
	}
	return breaches
}

// inTree reports whether pkg is one of roots or lies under one.
func inTree(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}
