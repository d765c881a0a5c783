package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A scriptSandbox is a copy of the repository's scripts, with a PATH that holds only
// basic tools and the programs that a test puts there.
type scriptSandbox struct {
	t   *testing.T
	dir string
}

func newScriptSandbox(t *testing.T) scriptSandbox {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	b := scriptSandbox{t, filepath.Join(dir, "a clone")}
	if err := os.CopyFS(filepath.Join(b.dir, ".scripts"), os.DirFS("../../../../.scripts")); err != nil {
		t.Fatal(err)
	}
	for _, tool := range []string{"sh", "env", "cp", "rm", "mv", "mkdir", "mktemp", "sed", "grep", "sort", "comm", "paste"} {
		found, err := exec.LookPath(tool)
		if err != nil {
			t.Fatal(err)
		}
		b.program("path/"+tool, `exec '`+found+`' "$@"`)
	}
	return b
}

// program writes a shell script.
func (b scriptSandbox) program(name, body string) {
	name = filepath.Join(b.dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		b.t.Fatal(err)
	}
}

// expect runs a command line. Its output, with the sandbox's directory as @, must hold each of want.
func (b scriptSandbox) expect(line string, succeeds bool, want ...string) string {
	b.t.Helper()
	cmd := exec.CommandContext(b.t.Context(), "/bin/sh", "-c", line)
	cmd.Dir, cmd.Env = b.dir, []string{"PATH=" + filepath.Join(b.dir, "path")}
	out, err := cmd.CombinedOutput()
	got := strings.ReplaceAll(string(out), b.dir, "@")
	if (err == nil) != succeeds {
		b.t.Errorf("%s: error %v, with output:\n%s", line, err, got)
	}
	for _, text := range want {
		if !strings.Contains(got, text) {
			b.t.Errorf("%s: the output lacks %q:\n%s", line, text, got)
		}
	}
	return got
}

func TestScriptsChooseTheTerraformCLI(t *testing.T) {
	const show = "sh .scripts/with-terraform env"
	const fetched = "TF_ACC_TERRAFORM_PATH=@/bin/tools/terraform-"
	b := newScriptSandbox(t)

	b.program("path/go", `: >"$7/terraform"; exit 1`)
	b.expect(show, false, "could not be fetched")

	b.program("release", "echo Terraform v1.15.5")
	b.program("path/go", `echo "go $*"; cp release "$7/terraform"`)
	b.expect(show, true, "go run github.com/hashicorp/hc-install/", fetched)

	b.program("path/go", "exit 1")
	b.expect(show, true, fetched)

	b.program("path/tofu", "echo OpenTofu v1.11.5")
	b.expect(show, true, "TF_ACC_TERRAFORM_PATH=@/path/tofu",
		"TF_ACC_PROVIDER_HOST=registry.opentofu.org", "TF_ACC_PROVIDER_NAMESPACE=hashicorp")

	b.program("path/terraform", "echo Terraform v1.15.5")
	out := b.expect(show, true, "TF_ACC=1", "TERRAFORM=@/path/terraform", "TF_ACC_TERRAFORM_PATH=@/path/terraform")
	if strings.Contains(out, "TF_ACC_PROVIDER") {
		t.Errorf("Terraform was given OpenTofu's variables:\n%s", out)
	}
	b.expect("TERRAFORM=tofu "+show, true, "TF_ACC_TERRAFORM_PATH=@/path/tofu")
	b.expect("TERRAFORM=absent "+show, false, "absent, which was not found")

	b.program("path/terraform", "echo OpenTofu v1.11.5")
	b.expect(show, true, "TF_ACC_PROVIDER_NAMESPACE=hashicorp")
}

func TestScriptsAddOnlyTheExtraTests(t *testing.T) {
	const extra = "TERRAFORM_OLDEST=old TERRAFORM_NEWEST=new OPENTOFU=tofu PINNED_ETCD=etcd sh .scripts/extra-tests -v"
	b := newScriptSandbox(t)
	for name, version := range map[string]string{
		"terraform": "Terraform v1.11.4", "old": "Terraform v1.5.7", "new": "Terraform v1.15.5", "tofu": "OpenTofu v1.11.5",
		"etcd": "etcd Version: 3.7.5",
	} {
		b.program("path/"+name, "echo "+version)
	}
	// Two packages have a TestEtcd, and only one of them needs the tag.
	b.program("path/go", `case "$*" in
*"-list . -tags=all "*) printf '%s\n' TestPlain TestEtcd "ok  provider" TestEtcd TestHadoop BenchmarkFailover "ok  faults" ;;
*"-list . -tags= "*) printf '%s\n' TestPlain TestEtcd "ok  provider" ;;
*) echo "go $* on $TERRAFORM"; exit "${STATUS:-0}" ;;
esac`)

	const onNewest = "go test -v ./provider/... on @/path/new"
	b.expect(extra, true, "go test -tags all -run ^(TestEtcd|TestHadoop)$ -v ./... on @/path/new",
		"go test -skip ^TestWriteOnly -v ./provider/... on @/path/old", onNewest, "go test -v ./provider/... on @/path/tofu")
	b.expect("STATUS=1 "+extra, false)
	b.expect("sh .scripts/extra-tests", false, "micromamba is not on PATH", "TERRAFORM_OLDEST=FILE")

	b.program("path/terraform", "echo Terraform v1.15.5")
	if out := b.expect(extra, true, "make test has run them"); strings.Contains(out, onNewest) {
		t.Errorf("the provider's tests ran twice on one CLI:\n%s", out)
	}
}
