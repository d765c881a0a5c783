package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

// The rules of the layout. Packages are named by their directory. A "tree" is a package with all below it.
const (
	modulePrefix = "github.com/yarnform/terraform-provider-yarn/"

	apiDir       = "rmserver/api"
	amDir        = "rmserver/am"
	clientDir    = "rmserver/client"
	protocolDir  = clientDir + "/protocol"
	transportDir = clientDir + "/internal/transport"
	queueconfDir = "rmserver/queueconf"
	retryDir     = "rmserver/retry"
	rmtestDir    = "rmserver/rmtest"

	internal = "rmserver/internal/"
	coreDir  = internal + "core"
	nodeDir  = internal + "node"
	textDir  = internal + "textfile"

	hadoopTokenDir = internal + "hadooptoken"
	pageLinkDir    = internal + "pagelink"
	hadoopConfDir  = internal + "hadoopconf"

	providerInternal = "provider/internal/"
	admissionDir     = providerInternal + "admission"
	connDir          = providerInternal + "conn"
	launcherDir      = providerInternal + "launcher"
	tfutilDir        = providerInternal + "tfutil"
)

// border limits what the packages of one tree import from the rest of the module.
type border struct {
	tree, reason string
	// allowed lists packages. One that ends in /... is a tree.
	allowed []string
}

// borders lists the inner trees before the outer: only the first that holds a package applies to it.
// Every package may import api, and all but the pure ones retry and textfile.
var borders = []border{
	{coreDir, "the core is pure", []string{queueconfDir}},
	{queueconfDir, "server, client and provider all share queueconf", nil},
	{retryDir, "every other package may import retry", nil},
	{textDir, "every other package may import textfile", nil},
	{hadoopTokenDir, "server, agent and client all share hadooptoken", nil},
	{pageLinkDir, "server and agent share pagelink", nil},
	{hadoopConfDir, "agent and client share hadoopconf", []string{hadoopTokenDir}},

	{internal + "httpapi", "a front end only decodes, calls service and encodes",
		[]string{internal + "service", internal + "flowcontrol", internal + "auth", internal + "metrics",
			coreDir + "/refusal", queueconfDir}},
	{internal + "rpc/wire", "the encoding knows no message", nil},
	{internal + "rpc/ipc", "Hadoop's IPC knows no YARN", []string{internal + "rpc/wire"}},
	{internal + "rpc", "a front end only decodes, calls service and encodes",
		[]string{internal + "service", internal + "flowcontrol", internal + "auth", internal + "hadooptoken",
			coreDir + "/refusal", queueconfDir}},
	{internal + "webhdfs", "a front end only decodes, calls service and encodes",
		[]string{internal + "service", internal + "flowcontrol", internal + "auth", internal + "hadooptoken"}},
	{internal + "service", "service knows no front end",
		[]string{internal + "flowcontrol", internal + "auth", internal + "metrics", internal + "manager", internal + "store",
			internal + "blob", coreDir + "/...", queueconfDir, hadoopTokenDir, pageLinkDir}},
	{internal + "flowcontrol", "flow control lies beneath service", []string{internal + "fileutil"}},
	{internal + "auth", "auth lies beneath service", []string{hadoopTokenDir}},
	{internal + "metrics", "metrics lies beneath service", nil},
	{internal + "manager", "manager lies beneath service", []string{coreDir + "/...", queueconfDir}},
	{internal + "store", "the store knows only records", []string{coreDir + "/record", internal + "blob", internal + "fileutil"}},
	{internal + "blob", "blob lies beneath the store", []string{coreDir + "/record", internal + "fileutil"}},

	{nodeDir, "the agent reaches the server only over the wire",
		[]string{protocolDir, internal + "fileutil", internal + "flowcontrol", hadoopTokenDir, hadoopConfDir, pageLinkDir, internal + "rpc/ipc"}},
	{amDir, "the SDK reaches the server only over the wire", []string{protocolDir}},
	{transportDir, "the transport knows no back end", nil},
	{protocolDir, "the agent and the SDK link no back end", []string{transportDir}},
	{clientDir, "the client reaches the server only over the wire", []string{queueconfDir, hadoopTokenDir, hadoopConfDir}},

	{tfutilDir, "tfutil knows no resource", nil},
	{admissionDir, "admission knows no resource", []string{clientDir, queueconfDir}},
	{connDir, "conn knows no resource", []string{clientDir, tfutilDir, admissionDir}},
	{launcherDir, "launcher knows no resource", []string{clientDir}},
	{providerInternal + "application", "the provider's subjects stay apart", []string{connDir, tfutilDir, launcherDir + "/...", queueconfDir}},
	{providerInternal + "queue", "the provider's subjects stay apart", []string{connDir, tfutilDir, queueconfDir}},
	{providerInternal + "cluster", "the provider's subjects stay apart", []string{connDir, tfutilDir, queueconfDir}},
	{providerInternal + "schedule", "a schedule borrows only from application",
		[]string{connDir, tfutilDir, providerInternal + "application"}},
	{"provider", "the provider reaches the server only over the wire", []string{clientDir}},
}

var (
	// topLevel is all that may stand at the top, beside dot-files.
	topLevel = []string{
		"main.go", "provider", "rmserver", "examples", "templates", "docs",
		"go.mod", "go.sum", "GNUmakefile", "README.md", "CHANGELOG.md", "LICENSE", "CONTRIBUTING.md",
	}

	// publicPackages are the only ones that another module can import. Users are promised the first three.
	publicPackages = []string{apiDir, clientDir, amDir, "provider", protocolDir, queueconfDir, retryDir, rmtestDir}

	// testTrees serve tests and benchmarks. They may import anything, and the product imports none of them.
	testTrees = []string{internal + "test", rmtestDir, internal + "rpc/rpctest", "rmserver/conformance", providerInternal + "acctest"}

	// withoutHTTP are the trees that every front end shares.
	withoutHTTP = []string{internal + "flowcontrol", internal + "service", internal + "auth", internal + "manager"}

	// pureTrees give the same output for the same input, so a history can be replayed.
	pureTrees     = []string{coreDir, queueconfDir}
	impureImports = []string{
		"os", "net", "sync", "log", "math/rand", "crypto/rand", "syscall", "io/ioutil", "golang.org/x/sys", retryDir, textDir,
	}
	clockFuncs = []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "NewTimer", "NewTicker", "Tick"}

	// routeOrFlag matches what only a front end may name.
	routeOrFlag      = regexp.MustCompile(`/ws/v1|\b(GET|PUT|POST|DELETE) |\B--[a-z]|If-Match|(add|update|remove)-queue`)
	errorConstructor = regexp.MustCompile(`Errorf$|^errors\.New$`)
)

func TestPackagesKeepToTheImportRules(t *testing.T) {
	for _, breach := range importBreaches(t, os.DirFS("..")) {
		t.Error(breach)
	}
	for _, b := range borders {
		if _, err := os.Stat(path.Join("..", b.tree)); err != nil {
			t.Errorf("a border guards nothing: %v", err)
		}
	}
}

func TestAgentAndSDKLinkOnlyTheClientsTransport(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", modulePrefix+amDir, modulePrefix+nodeDir).Output()
	if err != nil {
		t.Fatal(err)
	}
	var linked []string
	for dep := range strings.FieldsSeq(string(deps)) {
		if dir := strings.TrimPrefix(dep, modulePrefix); inTree(dir, clientDir) {
			linked = append(linked, dir)
		}
	}
	if want := []string{transportDir, protocolDir}; !slices.Equal(linked, want) {
		t.Errorf("the agent and package am link %v, want %v", linked, want)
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
	for _, c := range []struct{ dir, source, want string }{
		{apiDir, `import _ "github.com/google/btree"`, "only the standard library"},
		{apiDir, own(clientDir), "only the standard library"},
		{clientDir, own(coreDir + "/cluster"), "over the wire"},
		{amDir, own(clientDir), "over the wire"},
		{nodeDir + "/executor", own(internal + "store"), "over the wire"},
		{providerInternal + "new", own(coreDir + "/scheduler"), "over the wire"},
		{protocolDir, own(clientDir + "/internal/hadoop"), "no back end"},
		{providerInternal + "queue", own(providerInternal + "application"), "stay apart"},
		{connDir, own(providerInternal + "queue"), "knows no resource"},
		{internal + "httpapi", own(internal + "manager"), "only decodes"},
		{internal + "httpapi/hadoopjson", own(internal + "store"), "only decodes"},
		{internal + "httpapi", own(coreDir + "/cluster"), "only decodes"},
		{internal + "service", own(internal + "httpapi"), "no front end"},
		{internal + "service", `import _ "net/http"`, "every front end"},
		{internal + "cli", own(internal + "test/rig"), "only for tests"},
		{amDir, own(rmtestDir), "only for tests"},
		{coreDir + "/scheduler", `import _ "sync/atomic"`, "is pure"},
		{coreDir + "/record", `import _ "math/rand/v2"`, "is pure"},
		{coreDir + "/cluster", own(internal + "store"), "is pure"},
		{coreDir + "/cluster", own(retryDir), "is pure"},
		{queueconfDir, `import _ "os"`, "is pure"},
		{coreDir + "/deadlines", `import clock "time"; var now = clock.Now`, "time.Now"},
		{coreDir + "/deadlines", `import . "time"`, "with a dot"},
		{coreDir + "/waittime", `func f() { go f() }`, "goroutine"},
		{coreDir + "/cluster", `var err = refusal.Errorf(code, subject, "choose another --name")`, "route or flag"},
		{coreDir + "/cluster", `var err = api.Errorf(code, "", "no such node; " + "GET /nodes lists them")`, "route or flag"},
		{coreDir + "/cluster", `var err = errors.New("use --name")`, "route or flag"},
		{"rmserver/helpers", ``, "public"},

		{coreDir + "/deadlines", `import "time"; func f(a, b time.Time) bool { return a.After(b) }`, ""},
		{coreDir + "/cluster", own(coreDir + "/scheduler"), ""},
		{internal + "service", own(coreDir + "/cluster"), ""},
		{nodeDir, own(nodeDir + "/executor"), ""},
		{providerInternal + "acctest", own(rmtestDir), ""},
	} {
		source := &fstest.MapFile{Data: []byte("package p; " + c.source)}
		got := importBreaches(t, fstest.MapFS{c.dir + "/a.go": source})
		if c.want == "" && len(got) > 0 || c.want != "" && !strings.Contains(strings.Join(got, "\n"), c.want) {
			t.Errorf("%s with %q: got %q, want %q", c.dir, c.source, got, c.want)
		}
		if got := importBreaches(t, fstest.MapFS{c.dir + "/a_test.go": source}); len(got) > 0 {
			t.Errorf("a test in %s with %q: got %q, but tests are exempt", c.dir, c.source, got)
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
	isInternal := slices.Contains(strings.Split(dir, "/"), "internal")
	if file.Name.Name != "main" && !isInternal && !slices.Contains(publicPackages, dir) {
		breaches = append(breaches, fmt.Sprintf("%s would be public; move it under %s", dir, internal))
	}
	for _, spec := range file.Imports {
		imported := importPath(spec)
		if reason := whyNotImport(dir, imported); reason != "" {
			breaches = append(breaches, fmt.Sprintf("imports %s, but %s", imported, reason))
		}
	}
	if inTree(dir, pureTrees...) {
		breaches = append(breaches, impurities(file)...)
	}
	if inTree(dir, coreDir) {
		for _, text := range errorTexts(file) {
			if routeOrFlag.MatchString(text) {
				breaches = append(breaches, text+" names a route or flag; give the refusal a subject, for the front end to word")
			}
		}
	}
	return breaches
}

// errorTexts returns the literals in the arguments of every call of an Errorf or errors.New.
func errorTexts(file *ast.File) (texts []string) {
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok || !errorConstructor.MatchString(types.ExprString(call.Fun)) {
			continue
		}
		for inner := range ast.Preorder(call) {
			if literal, ok := inner.(*ast.BasicLit); ok {
				texts = append(texts, literal.Value)
			}
		}
	}
	return texts
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

// whyNotImport returns "" if the package in dir may have the import.
func whyNotImport(dir, imported string) string {
	pkg, isLocal := strings.CutPrefix(imported, modulePrefix)
	host, _, _ := strings.Cut(imported, "/")
	switch {
	case dir == apiDir && strings.Contains(host, "."):
		return "api imports only the standard library"
	case inTree(dir, pureTrees...) && inTree(pkg, impureImports...):
		return "the package is pure"
	case inTree(dir, withoutHTTP...) && inTree(pkg, "net/http"):
		return "the package serves every front end"
	case !isLocal || pkg == apiDir || pkg == retryDir || pkg == textDir || inTree(dir, testTrees...):
		return ""
	case inTree(pkg, testTrees...):
		return "that is only for tests"
	}
	i := slices.IndexFunc(borders, func(b border) bool { return inTree(dir, b.tree) })
	if i < 0 || borders[i].allows(pkg) {
		return ""
	}
	return borders[i].reason
}

func (b border) allows(pkg string) bool {
	return inTree(pkg, b.tree) || slices.ContainsFunc(b.allowed, func(pattern string) bool {
		tree, isTree := strings.CutSuffix(pattern, "/...")
		return pkg == pattern || isTree && inTree(pkg, tree)
	})
}

// impurities finds the goroutines and the reads of the clock in a file.
func impurities(file *ast.File) (found []string) {
	timeName := "time"
	for _, spec := range file.Imports {
		if importPath(spec) == "time" && spec.Name != nil {
			timeName = spec.Name.Name
		}
	}
	if timeName == "." {
		found = append(found, "imports time with a dot, which would hide a use of the clock")
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.GoStmt:
			found = append(found, "starts a goroutine, but the package is pure")
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && x.Name == timeName && slices.Contains(clockFuncs, node.Sel.Name) {
				found = append(found, fmt.Sprintf("uses time.%s, but the package is pure; take the time as an argument", node.Sel.Name))
			}
		}
	}
	return found
}

// inTree reports whether pkg is one of roots or lies under one.
func inTree(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}
