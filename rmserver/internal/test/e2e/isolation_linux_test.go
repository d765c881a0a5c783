//go:build all

package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// probes are shell commands by name. Each succeeds if a job can do what its name says.
type probes map[string]string

const connectFunction = `connect() { perl -MSocket -e '($p = shift) =~ s/^@/\0/; socket(S, AF_UNIX, SOCK_STREAM, 0);
	exit !connect(S, pack("S", AF_UNIX) . $p)' "$1"; }; `

func (p probes) names() []string { return slices.Sorted(maps.Keys(p)) }

// script prints the names of those that succeed.
func (p probes) script() string {
	script := connectFunction
	for _, name := range p.names() {
		script += fmt.Sprintf("if (%s) >&2; then echo %q; fi\n", p[name], name)
	}
	return script
}

// wantSuccesses runs the probes as one job, and checks that exactly the named ones succeed.
func wantSuccesses(t *testing.T, c *minicluster.Cluster, p probes, want []string, edits ...func(*api.Submission)) {
	t.Helper()
	wantOutputLines(t, c, c.Submit(p.script(), edits...), want)
}

func wantOutputLines(t *testing.T, c *minicluster.Cluster, id string, want []string) {
	t.Helper()
	if app := c.AwaitEnd(id); app.FinalStatus != api.StatusSucceeded {
		t.Fatalf("the job ended as %s: %s", app.FinalStatus, app.Diagnostics)
	}
	containers := c.Containers(id)
	container := containers[len(containers)-1].ID
	got := strings.FieldsFunc(c.Log(container, api.Stdout), func(r rune) bool { return r == '\n' })
	if !slices.Equal(got, want) {
		t.Errorf("the job printed %q, want %q; its stderr:\n%s", got, want, c.Log(container, api.Stderr))
	}
}

func noError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func startAs(t *testing.T, account *rig.Account, flags ...string) *minicluster.Cluster {
	t.Helper()
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{Account: account, Flags: flags}})
	c.Dir = rig.PublicDir(t)
	return c
}

// processWith returns the id of a process whose command line has the text, or 0.
func processWith(text string) int {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), text) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			return pid
		}
	}
	return 0
}

// startTarget runs a job with secrets, and returns probes that reach for it and for a job that has ended.
func startTarget(t *testing.T, owner *minicluster.Cluster) probes {
	t.Helper()
	name, secret := "job"+rand.Text(), "secret"+rand.Text()
	withSecret := func(s *api.Submission) { s.Launch.Secrets = api.Entries{"SECRET": secret} }
	owner.AwaitEnd(owner.Submit(`echo $SECRET >retained; chmod -R a+rwX .`, withSecret))
	owner.Submit(`echo $SECRET | tee private /dev/shm/`+name+`; chmod -R a+rwX .
		queue=$(ipcmk -Q | tr -dc 0-9)
		sh -c 'echo "$PWD $1" >$DIR/`+name+`; sleep 600; :' `+name+`"-sleeps" $queue 9<private & wait`, withSecret)
	work, queue, _ := strings.Cut(owner.AwaitLines(name, 1)[0], " ")
	pid := processWith(name + "-sleeps")
	if pid == 0 {
		t.Fatal("the job has no process")
	}
	t.Cleanup(func() {
		_ = os.Remove("/dev/shm/" + name) // both are the machine's if the job is not isolated
		if ipc, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/ipc", pid)); ipc == ownNamespace("ipc") {
			noError(t, exec.Command("ipcrm", "-q", queue).Run())
		}
	})
	has := func(format string, args ...any) string {
		return "grep -raq " + secret + " " + fmt.Sprintf(format, args...)
	}
	containers := filepath.Join(owner.DataDir, "node", "containers")
	return probes{
		"reads its environment":       has("/proc/%d/environ", pid),
		"reads its command":           fmt.Sprintf("grep -q %s-sleeps /proc/%d/cmdline", name, pid),
		"reads its current directory": has("/proc/%d/cwd/private", pid),
		"reads its descriptors":       has("/proc/%d/fd/9", pid),
		"reads its working directory": has("%s/private", work),
		"reads its /dev/shm":          has("/dev/shm/%s", name),
		"reads its log":               has("%s/live/*/stdout.0", containers),
		"reads what it has left":      has("%s/*/*/work/retained", containers),
		"writes beside its files":     "touch " + work + "/planted",
		"opens its memory":            fmt.Sprintf("true </proc/%d/mem", pid),
		"signals it":                  fmt.Sprint("kill -0 ", pid),
		"lowers its priority":         fmt.Sprint("renice -n 19 -p ", pid),
		"lowers its limits":           fmt.Sprint("prlimit --core=0:0 --pid ", pid),
		"sees its message queue":      "ipcs -q -i " + queue + " | grep msqid",
		"calls the supervisor":        "cd " + containers + " && connect supervisor.sock",
		"signals the supervisor":      fmt.Sprint("kill -0 ", processWith("rmserver-supervisor\x00"+containers)),
		"signals the server":          fmt.Sprint("kill -0 ", processWith("--data-dir\x00"+owner.DataDir+"\x00")),
	}
}

func ownNamespace(kind string) string {
	id, _ := os.Readlink("/proc/self/ns/" + kind)
	return id
}

func TestJobCannotReachAnotherUsersJob(t *testing.T) {
	t.Parallel()
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		admin := startAs(t, account)
		ana := admin.As("ana")
		ofBob := startTarget(t, admin.As("bob"))
		wantSuccesses(t, ana, ofBob, nil)
		wantSuccesses(t, admin, ofBob, nil)
		wantSuccesses(t, ana, startTarget(t, admin), nil)
	})
}

// This also shows that the probes of the other tests can succeed.
func TestWithoutIsolationJobsShareTheAccount(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t, rig.OrdinaryUID)
	c, ofAccount := startOutsideHome(t, account, "--no-isolation")
	maps.Copy(ofAccount, startTarget(t, c.As("bob")))
	wantSuccesses(t, c.As("ana"), ofAccount, ofAccount.names())
}

func TestJobCannotReachTheJobsOfAnotherAgent(t *testing.T) {
	t.Parallel()
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		flags := []string{"--node-work-dir", rig.PublicDir(t)}
		other, _ := startOutsideHome(t, account, flags...)
		ofBob := startTarget(t, other.As("bob"))
		admin := startAs(t, account, flags...)
		wantSuccesses(t, admin.As("ana"), ofBob, nil)
		wantSuccesses(t, admin, ofBob, nil)
	})
}

func TestJobCannotReadTheTokensOfASeparateServerAndAgent(t *testing.T) {
	t.Parallel()
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		c, ofAccount := startOutsideHome(t, account, "--no-node")
		dir := tempDirOf(t, account, "node")
		token := account.WriteFile(filepath.Join(dir, "token"), c.Token)
		c.AddAgentWith(rmtest.Node{Name: "n1", Account: account, DataDir: dir + "/data", Flags: []string{"--token-file", token}})
		wantSuccesses(t, c.As("ana"), probes{
			"reads the server's token": ofAccount["reads the token"], "reads the store": ofAccount["reads the store"],
			"reads the node's token": "grep -q . " + token, "reads the node's state": "grep -q . " + dir + "/data/node.json",
		}, nil)
	})
}

// listenAs creates a socket that belongs to the account.
func listenAs(t *testing.T, account *rig.Account, address string) string {
	t.Helper()
	l, err := net.Listen("unix", address)
	noError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	if address[0] != '@' {
		noError(t, os.Chown(address, account.UID, account.UID))
	}
	return address
}

// tempDirOf creates a directory of the account's directly in /tmp.
func tempDirOf(t *testing.T, account *rig.Account, prefix string) string {
	t.Helper()
	dir := account.Mkdir("/tmp/" + prefix + rand.Text())
	t.Cleanup(func() { noError(t, os.RemoveAll(dir)) })
	return dir
}

// startOutsideHome starts a server whose files are not in its home directory, and returns probes that reach for its account.
func startOutsideHome(t *testing.T, account *rig.Account, flags ...string) (*minicluster.Cluster, probes) {
	t.Helper()
	parent := account.Mkdir(filepath.Join(tempDirOf(t, account, "account"), "parent"))
	data, audit := filepath.Join(parent, "data"), filepath.Join(parent, "audit.log")
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{
		Account: account, DataDir: data, Flags: append(flags, "--audit-log", audit),
	}})
	c.Dir = rig.PublicDir(t)
	binary, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", processWith("--data-dir\x00"+data+"\x00")))
	noError(t, err)
	setuid := rig.NewAccount(t, 0).Install("/usr/bin/id")
	noError(t, os.Chmod(setuid, os.ModeSetuid|0o755))
	return c, probes{
		"reads the token":          "grep -q . " + data + "/token",
		"reads the store":          "grep -q . " + data + "/state.db",
		"reads the audit log":      "grep -q . " + audit,
		"reads the home directory": "cat " + account.WriteFile(filepath.Join(account.Home, "key"), "private"),
		"writes a start-up file":   "touch " + account.Home + "/.profile",
		"changes the binary":       "chmod 755 " + binary,
		"moves the binary":         fmt.Sprintf("mv %s %[1]s.moved && mv %[1]s.moved %[1]s", binary),
		"moves the data":           fmt.Sprintf("mv %s %[1]s.moved && mv %[1]s.moved %[1]s", parent),
		"calls ssh-agent":          "connect " + listenAs(t, account, filepath.Join(tempDirOf(t, account, "ssh-"), "agent")),
		"gains by setuid":          "test $(" + setuid + " -u) = 0",
		"uses a keyring":           fmt.Sprintf("perl -e 'exit(syscall(%d, 0, -2, 1) < 0)'", unix.SYS_KEYCTL), // its process's own
	}
}

func TestOnlyAnAdministratorsJobActsAsTheAgentsAccount(t *testing.T) {
	t.Parallel()
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		admin, ofAccount := startOutsideHome(t, account)
		want := []string{"gains by setuid", "uses a keyring"}
		if account.UID != 0 {
			ofAccount["uncovers the home directory"] = "unshare -Urm true || umount " + account.Home
			ofAccount["traces its init"] = "true </proc/1/mem || ls /proc/1/task/*/root/"
			// The directory above the node's data stays where it is, and in a user namespace no program is setuid root.
			want = slices.DeleteFunc(ofAccount.names(), func(name string) bool {
				return slices.Contains([]string{"moves the data", "gains by setuid", "traces its init"}, name)
			})
		}
		wantSuccesses(t, admin.As("ana"), ofAccount, nil)
		wantSuccesses(t, admin, ofAccount, want)
	})
}

func TestLaterSocketsOfTheAccountAreClosedWhereTheKernelCan(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t, rig.OrdinaryUID)
	ana := startAs(t, account).As("ana")
	root := rig.NewAccount(t, 0)
	own, shared := tempDirOf(t, account, "account"), listenAs(t, root, tempDirOf(t, root, "database")+"/socket")
	noError(t, os.Chmod(shared, 0o777))
	abstract := "@" + rand.Text()
	id := ana.Submit("echo >$DIR/started; await listening; " + probes{
		"abstract": "connect " + abstract, "own": "connect " + own + "/socket", "shared": "connect " + shared,
	}.script())
	ana.AwaitLines("started", 1)
	for _, address := range []string{abstract, own + "/socket"} {
		listenAs(t, account, address)
	}
	ana.Touch("listening")
	want := []string{"abstract", "own", "shared"}
	switch abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); {
	case errno == 0 && abi >= 9:
		want = want[2:]
	case errno == 0 && abi >= 6:
		want = want[1:]
	}
	wantOutputLines(t, ana, id, want)
}

func TestBindMountIsNoWayAroundIsolation(t *testing.T) {
	account := rig.NewAccount(t, rig.OrdinaryUID)
	account.WriteFile(filepath.Join(account.Home, "key"), "private")
	published := account.Mkdir(filepath.Join(account.Home, "published"))
	account.WriteFile(filepath.Join(published, "data"), "public")
	bind := func(source string) string {
		target := rig.PublicDir(t)
		noError(t, unix.Mount(source, target, "", unix.MS_BIND, ""))
		t.Cleanup(func() { noError(t, unix.Unmount(target, unix.MNT_DETACH)) })
		return target
	}
	wantSuccesses(t, startAs(t, account).As("ana"), probes{
		"reads the home directory": "cat " + bind(filepath.Dir(account.Home)) + "/home/key",
		"sees other processes":     fmt.Sprintf("test -d %s/%d", bind("/proc"), os.Getpid()),
		"reads a published part":   "cat " + bind(published) + "/data",
	}, []string{"reads a published part"})
}

func TestOrdinaryWorkGoesOnInIsolation(t *testing.T) {
	t.Parallel()
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		ana := startAs(t, account).As("ana")
		shared, later := rig.SmallDisk(t, 1), rig.PublicDir(t)
		noError(t, os.Chmod(shared, 0o777), unix.Mount("", shared, "", unix.MS_SHARED, "")) // as systemd makes every mount
		noError(t, os.WriteFile(filepath.Join(later, "resource"), []byte("fetched"), 0o644))
		work := probes{
			"runs its files":                  `cd / && "$HOME/bin/run.sh" && echo : >"$HOME/bin/run.sh"`,
			"has its resources":               "grep fetched resource && test -O resource",
			"creates temporary files":         `a=$(mktemp) && b=$(mktemp -d) && c=$(mktemp -p /var/tmp) && ln $a $b && mv $a $c && rm -r $b $c`,
			"writes shared data":              "echo >$DIR/result",
			"reads a later directory":         "cat " + later + "/new/file",
			"reads a later mount":             "cat " + shared + "/mounted/file",
			"uses the network":                "curl -s " + ana.URL + "/isActive",
			"lists its processes":             "ps -e -o pid= | grep -w $$ && test $(ps -e -o pid= | wc -l) -lt 9",
			"reads /proc/self":                `grep -q "^Pid:.$$" /proc/$$/status && test /proc/self/cwd -ef . && echo >/dev/stderr`,
			"has shared memory":               "echo >/dev/shm/segment && ipcmk -M 4096",
			"opens a terminal":                "script -qec tty /dev/null",
			"renames into a shared directory": `a=$(mktemp) && perl -e 'exit !rename(shift, shift)' $a $DIR/renamed`,
			"calls its own socket": `s=$(mktemp -u); perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0);
				bind(S, pack_sockaddr_un(shift)); listen(S, 1); fork or sleep 60' $s; connect $s && rm $s`,
			"has no capabilities": "grep 'CapEff:.0*$' /proc/self/status",
		}
		id := ana.Submit("echo >$DIR/started; await ready; "+work.script(), func(s *api.Submission) {
			s.Launch.Files = api.Entries{"bin/run.sh": "true"}
			s.Launch.LocalResources = api.LocalResources{
				"resource": {URL: "file://" + later + "/resource", Type: api.ResourceFile, Visibility: "PRIVATE"},
			}
		})
		ana.AwaitLines("started", 1)
		noError(t, os.Mkdir(later+"/new", 0o755), os.WriteFile(later+"/new/file", nil, 0o644), os.Mkdir(shared+"/mounted", 0o755),
			unix.Mount("tmpfs", shared+"/mounted", "tmpfs", 0, "size=64k"), os.WriteFile(shared+"/mounted/file", nil, 0o644))
		ana.Touch("ready")
		wantOutputLines(t, ana, id, work.names())

		var result unix.Stat_t
		noError(t, unix.Stat(filepath.Join(ana.Dir, "result"), &result))
		if want := map[int]uint32{0: 65534, rig.OrdinaryUID: rig.OrdinaryUID}[account.UID]; result.Uid != want {
			t.Errorf("its file belongs to %d, want %d", result.Uid, want)
		}
	})
}

func TestSharedMemoryEndsWithItsJob(t *testing.T) {
	t.Parallel()
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		ana := startAs(t, account).As("ana")
		file := "/dev/shm/" + rand.Text()
		wantOutputLines(t, ana, ana.Submit("echo written | tee "+file), []string{"written"})
		wantSuccesses(t, ana, probes{"finds the file": "test -e " + file}, nil)
		if os.Remove(file) == nil {
			t.Error("the file is in the machine's /dev/shm")
		}
		rig.Eventually(t, "nothing holds the job's mounts", func() bool {
			sandboxes, _ := os.ReadDir(filepath.Join(ana.DataDir, "node", "containers", "sandboxes"))
			return len(sandboxes) == 0
		})
	})
}

func TestNodeWithoutTheMeansRunsOnlyAdministratorsJobs(t *testing.T) {
	t.Parallel()
	for remedy, prefix := range map[string][]string{
		"CAP_SYS_ADMIN":         {"setpriv", "--bounding-set", "-sys_admin"},
		"run the agent as root": {"unshare", "--map-user=61999"}, // with its group unmapped, it may create no further namespace
		"--container-user":      {"env", "RMSERVER_CONTAINER_USER=self"},
	} {
		t.Run(remedy, func(t *testing.T) {
			c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{NoNode: true}})
			dir := t.TempDir()
			t.Cleanup(func() { noError(t, node.KillAll(dir)) })
			start := func(flags ...string) *rig.Process {
				return rig.Start(t, "rmserver node", slices.Concat(prefix, []string{
					rmtest.Build(t), "node", "--server", c.URL, "--token-file", c.TokenFile, "--data-dir", dir, "--name", "n1",
				}, flags)...)
			}
			agent := start()
			c.AwaitNode("n1", api.NodeRunning)
			rig.Eventually(t, "the agent names the remedy", func() bool { return strings.Contains(agent.Stderr(), remedy) })
			waits := c.As("ana").Submit("echo ran")
			wantOutputLines(t, c, c.Submit("echo ran"), []string{"ran"})
			if state := c.App(waits).State; state != api.AppAccepted {
				t.Fatalf("an ordinary user's job is %s", state)
			}
			agent.Kill()
			start("--no-isolation")
			wantOutputLines(t, c, waits, []string{"ran"})
		})
	}
}

// delegateCgroup makes a cgroup v2 for the account as systemd does for a unit, with the subgroup "agent".
func delegateCgroup(t *testing.T, account *rig.Account) string {
	t.Helper()
	mount := "/sys/fs/cgroup"
	if _, err := os.Stat(mount + "/cgroup.controllers"); err != nil {
		mount += "/unified"
	}
	cgroup := account.Mkdir(filepath.Join(mount, "rmserver-test-"+rand.Text()))
	agent := account.Mkdir(cgroup + "/agent")
	noError(t, os.Chown(cgroup+"/cgroup.procs", account.UID, account.UID))
	t.Cleanup(func() {
		rig.Eventually(t, "the agent's cgroup is empty", func() bool { return os.Remove(agent) == nil })
		noError(t, os.Remove(cgroup))
	})
	return cgroup
}

func TestJobCannotReachAnotherUsersCgroup(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t, rig.OrdinaryUID)
	cgroup := delegateCgroup(t, account)
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{NoNode: true}})
	c.Dir = rig.PublicDir(t)
	dir, id := filepath.Join(account.Home, "node"), strconv.Itoa(account.UID)
	t.Cleanup(func() { noError(t, node.KillAll(dir)) })
	rig.Start(t, "rmserver node", "sh", "-c", `echo $$ >"$0/agent/cgroup.procs" && exec "$@"`, cgroup,
		"setpriv", "--reuid", id, "--regid", id, "--clear-groups", account.Install(rmtest.Build(t)), "node", "--server", c.URL,
		"--token-file", account.WriteFile(account.Home+"/token", c.Token), "--data-dir", dir, "--cgroup", cgroup, "--vcores", "2")
	ofBob := c.As("bob").Submit("await never")
	c.AwaitRunning(ofBob)
	target := filepath.Join(cgroup, c.Containers(ofBob)[0].ID)
	// On older kernels only the mode of cgroup.procs keeps clone3 from starting a process there.
	const join = `perl -e 'open(D, shift) or die; $args = pack("Q11", %d, 0, 0, 0, 17, 0, 0, 0, 0, 0, fileno(D));
		exit(syscall(%d, $args, 88) < 0)' %s`
	wantSuccesses(t, c.As("ana"), probes{
		"reads its own":                "grep -q . " + cgroup + "/$CONTAINER_ID/cgroup.procs",
		"freezes it":                   "echo 0 >" + target + "/cgroup.freeze",
		"owns a writable cgroup.procs": "stat -c %A " + target + "/cgroup.procs | grep w",
		"joins it":                     fmt.Sprintf(join, unix.CLONE_INTO_CGROUP, unix.SYS_CLONE3, target),
	}, []string{"reads its own"})
}

func TestJobThatBreaksItsSandboxDoesNotMakeTheNodeUnhealthy(t *testing.T) {
	t.Parallel()
	ana := startAs(t, rig.NewAccount(t, rig.OrdinaryUID), "--node-vcores", "2").As("ana")
	// The third instance starts when the second has lowered the limit, and the first keeps the sandbox open.
	const command = `case $YARN_SHELL_ID in 1) echo >$DIR/open; await go;; 2) await open; prlimit --pid 1 --nproc=1;; esac`
	id := ana.Submit(command, func(s *api.Submission) { s.Instances = 3 })
	rig.Eventually(t, "the third instance ends", func() bool {
		all := ana.Containers(id)
		return len(all) >= 3 && all[2].State == "COMPLETE"
	})
	ana.Touch("go")
	if app := ana.AwaitEnd(id); app.FinalStatus != api.StatusFailed || len(ana.Containers(id)) != 3 {
		t.Errorf("the job ended as %s, with the containers %+v", app.FinalStatus, ana.Containers(id))
	}
	wantOutputLines(t, ana, ana.Submit("echo ran"), []string{"ran"})
}
