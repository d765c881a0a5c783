package node

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// hadoopApp is an application whose launches came over RPC.
type hadoopApp struct {
	h          *fetchHarness
	id         api.AppID
	containers int
}

func (h *fetchHarness) newHadoopApp(seq int) *hadoopApp {
	return &hadoopApp{h: h, id: api.AppID{Cluster: 2, Seq: seq}}
}

// launch starts a container with the command as Hadoop's clients would send it. $S is the scratch directory.
func (a *hadoopApp) launch(command string, env api.Entries) *job {
	a.containers++
	id := api.ContainerID{Attempt: api.AttemptID{App: a.id, Seq: 1}, Seq: a.containers}.String()
	launch := api.Launch{Commands: api.Commands{Command: command}, Environment: api.Entries{"S": a.h.scratch}}
	maps.Copy(launch.Environment, env)
	a.h.change(func() {
		a.h.manifests[id] = api.LaunchManifest{Launch: launch, Hadoop: &api.HadoopLaunch{ShuffleToken: []byte("key of " + a.id.String())}}
	})
	return a.h.launch("", func(j *job) { j.ID, j.Launch, j.FetchLaunch, j.User = id, nil, true, "ana" })
}

// run starts a container with a script that is expanded only once.
func (a *hadoopApp) run(script string) *job { return a.launch(doubleQuoted.Replace(script), nil) }

// awaitIdle waits until the node has asked whether the application has ended, and has the answer.
func (a *hadoopApp) awaitIdle() {
	a.h.await("the application is idle", func() bool { return slices.Contains(a.h.idleApps, a.id.String()) })
	var seen int
	a.h.change(func() { seen = a.h.heartbeats })
	a.h.await("another heartbeat has come", func() bool { return a.h.heartbeats > seen })
}

// filesIn returns the text of each file in a directory that has just been opened.
func filesIn(root *os.Root, err error) map[string]string {
	if err != nil {
		return map[string]string{"error": err.Error()}
	}
	defer root.Close()
	files := map[string]string{}
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		text, _ := root.ReadFile(entry.Name())
		files[entry.Name()] = string(text)
	}
	return files
}

func wantFiles(tb testing.TB, got, want map[string]string) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("files (-want +got):\n%.2000s", diff)
	}
}

func TestHadoopLaunchIsExpandedAsByANodeManager(t *testing.T) {
	t.Setenv("HADOOP_HOME", "/opt/hadoop")
	t.Setenv("HADOOP_MAPRED_HOME", "/opt/mapreduce")
	t.Setenv("HADOOP_CLASSPATH", "/opt/more/*")
	h := newFetchHarness(t)
	h.cfg.JavaHome = installJava(t)
	h.start()
	app := h.newHadoopApp(1)
	newJava := filepath.Join(h.scratch, "java17")
	if err := os.MkdirAll(filepath.Join(newJava, "lib/modules"), 0o755); err != nil {
		t.Fatal(err)
	}
	const opens = "--add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.net.dns=ALL-UNNAMED " +
		"--add-exports=java.base/sun.net.util=ALL-UNNAMED"
	want := map[*job]string{}
	for _, c := range []struct {
		command string
		env     api.Entries
		want    string
	}{
		{`echo '{{JAVA_HOME}}/bin<CPS>$HADOOP_YARN_HOME' '\$USER' \"a  b\"`, nil, h.cfg.JavaHome + "/bin:/opt/hadoop $USER a  b"},
		{"printenv HADOOP_MAPRED_HOME; printenv HADOOP_CLASSPATH", nil, "/opt/mapreduce\n/opt/more/*"},
		{"printenv A", api.Entries{"A": "{{Z}}<CPS>${M}", "M": "$Z.m", "Z": "z"}, "z:z.m"},
		{"printenv PATH | cut -d: -f1; ls -d tmp", api.Entries{"PATH": "/first:$PATH"}, "/first\ntmp"},
		{"echo $USER $LOGNAME $HADOOP_USER_NAME", api.Entries{"USER": "root"}, "ana ana ana"},
		{`test \$\$ = $JVM_PID -a -d $LOCAL_DIRS -a <LOG_DIR> = $LOG_DIRS -a -d $LOG_DIRS; echo \$?`, api.Entries{"LOCAL_DIRS": "/none"}, "0"},
		{"cd /; head -c 4 $HADOOP_TOKEN_FILE_LOCATION; ls $HADOOP_CONF_DIR | grep -e core -e token", nil, "HDTScore-site.xml"},
		{"echo java <ADD_OPENS>", nil, "java"},
		{"echo java <ADD_OPENS>", api.Entries{"JAVA_HOME": newJava}, "java " + opens},
	} {
		want[app.launch(c.command, c.env)] = c.want + "\n"
	}
	for j, output := range want {
		h.wantOutput(j, output)
	}
	wantContains(t, h.awaitEnd(app.launch("true", api.Entries{"a.b": "c"}), -1, "").Diagnostics, `cannot set the variable "a.b"`)
}

func TestTokenFileIsNotRetained(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	j := h.newHadoopApp(1).run("test -s container_tokens && touch other")
	h.awaitEnd(j, 0, "")
	rig.Eventually(t, "the working directory is retained", func() bool { return exists(h.path("retired", j.ID, "work", "other")) })
	if exists(h.path("retired", j.ID, "work", tokenFileName)) {
		t.Error("the token file is still there")
	}
}

func TestAppDirLastsUntilItsApplicationHasEnded(t *testing.T) { testAppDir(t, newFetchHarness(t)) }

func testAppDir(t *testing.T, h *fetchHarness) {
	stop := h.start()
	dir := containersIn(h.cfg.DataDir)
	app, other := h.newHadoopApp(1), h.newHadoopApp(2)
	h.awaitEnd(app.run(`echo map >"$LOCAL_DIRS/out"; echo "$LOCAL_DIRS" >"$S/local"`), 0, "")
	h.wantOutput(other.run(`ls "$LOCAL_DIRS"`), "")
	app.awaitIdle()

	stop()
	if err := dir.AwaitExit(); err != nil {
		t.Fatal(err)
	}
	h.start()
	h.wantOutput(app.run(`cat "$LOCAL_DIRS/out"; echo "$LOCAL_DIRS"`), "map\n"+h.line("local")+"\n")
	wantFiles(t, filesIn(dir.OpenLocalDir(app.id)), map[string]string{"out": "map\n"})
	if token, err := dir.ShuffleToken(app.id); string(token) != "key of "+app.id.String() {
		t.Errorf("the shuffle token is %q, %v", token, err)
	}

	h.change(func() { h.endedApps = []string{app.id.String()} })
	rig.Eventually(t, "only the other application has a directory", func() bool { return slices.Equal(dir.AppDirs(), []api.AppID{other.id}) })
	if _, err := dir.ShuffleToken(app.id); !errors.Is(err, fs.ErrNotExist) || exists(h.line("local")) {
		t.Errorf("the shuffle token (%v) or %s has stayed", err, h.line("local"))
	}
}

func TestLogDirIsKeptLikeStdout(t *testing.T) { testLogDir(t, newFetchHarness(t)) }

func testLogDir(t *testing.T, h *fetchHarness) {
	h.start()
	dir := containersIn(h.cfg.DataDir)
	j := h.newHadoopApp(1).run(`cd "$LOG_DIRS"; echo one >syslog; echo >"$S/ready"; until [ -e "$S/go" ]; do sleep 0.02; done
		echo two >>syslog; : >stderr; mkfifo pipe; mkdir nested; ln -s /etc/passwd link`)
	h.line("ready")
	wantFiles(t, filesIn(dir.OpenLogDir(j.ID)), map[string]string{"syslog": "one\n"})

	h.touch("go")
	h.awaitEnd(j, 0, "")
	rig.Eventually(t, "the container is retired", func() bool { return exists(h.path("retired", j.ID)) })
	if err := dir.RemoveWorkDir(j.ID); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, filesIn(dir.OpenLogDir(j.ID)), map[string]string{"syslog": "one\ntwo\n", "stderr": ""})
}

func TestReplacedLogDirIsNotRead(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	app := h.newHadoopApp(1)
	for name, replace := range map[string]string{"pipe": "mkfifo", "link": `ln -s "$S"`} {
		j := app.run(`rmdir "$LOG_DIRS"; ` + replace + ` "$LOG_DIRS"; echo >"$S/` + name + `"; sleep 600`)
		h.line(name)
		if _, err := containersIn(h.cfg.DataDir).OpenLogDir(j.ID); err == nil {
			t.Errorf("a %s was opened as the directory", name)
		}
		h.stop(j)
		h.awaitEnd(j, 143, api.StopOrdered)
	}
}

func TestLogFilesKeepTheirNewestBytes(t *testing.T) {
	t.Parallel()
	const limit, written = 10_007, 300_001
	h := newFetchHarness(t)
	h.cfg.MaxLogBytes = limit
	h.start()
	dir, app := containersIn(h.cfg.DataDir), h.newHadoopApp(1)
	const fill = `fill() { head -c 300001 /dev/zero | tr '\0' x; }; cd "$LOG_DIRS"; `
	running := app.run(fill + `exec >syslog; fill; echo "$PWD/syslog" >"$S/log"; until [ -e "$S/go" ]; do sleep 0.02; done; printf end`)
	many := app.run(fill + `printf small >small; for i in $(seq 16); do fill >$i; done`)
	if runtime.GOOS == "linux" {
		rig.Eventually(t, "the oldest bytes are freed", func() bool { return disk.MeasureEntry(h.line("log")).Bytes < written/2 })
	}
	h.touch("go")
	h.awaitEnd(running, 0, "")
	const block = 4096 // a file is cut where one begins
	const cut = (written + 3 - limit) / block * block
	wantFiles(t, filesIn(dir.OpenLogDir(running.ID)), map[string]string{
		"syslog": strings.Repeat("\x00", cut) + strings.Repeat("x", written-cut) + "end",
	})

	h.awaitEnd(many, 0, "")
	files, kept := filesIn(dir.OpenLogDir(many.ID)), 0
	for _, text := range files {
		kept += len(strings.TrimLeft(text, "\x00"))
	}
	if len(files) != 17 || files["small"] != "small" || kept < 8*limit || kept > 8*limit+16*block {
		t.Errorf("%d files are kept with %d bytes, and the small one has %q", len(files), kept, files["small"])
	}
}

func TestAppDirCountsAgainstTheDiskBudget(t *testing.T) {
	t.Parallel()
	testAppDirBudget(t, newFetchHarness(t))
}

func testAppDirBudget(t *testing.T, h *fetchHarness) {
	h.cfg.MaxDisk = disk.Usage{Bytes: 3 << 20}
	h.start()
	dir := containersIn(h.cfg.DataDir)
	const write = `echo why >"$LOG_DIRS/stderr"; head -c 3300000 /dev/urandom >`
	shared, own, short := h.newHadoopApp(1), h.newHadoopApp(2), h.newHadoopApp(3)
	fillsShared := shared.run(write + `"$LOCAL_DIRS/spill"; sleep 600`)
	fillsOwn := own.run(`echo map >"$LOCAL_DIRS/out"; ` + write + "spill; sleep 600")
	for _, j := range []*job{fillsShared, fillsOwn} {
		wantContains(t, h.awaitEnd(j, 137, api.StopDisk).Diagnostics, "with a limit of 3 MB")
		wantFiles(t, filesIn(dir.OpenLogDir(j.ID)), map[string]string{"stderr": "why\n"})
	}
	h.wantOutput(shared.run(`ls "$LOCAL_DIRS"`), "")
	h.wantOutput(own.run(`ls "$LOCAL_DIRS"`), "out\n")

	// It ends before the first check, unless the machine is slow.
	j := short.run(write + `"$LOCAL_DIRS/spill"; exit 1`)
	h.await("the short container has ended", func() bool { return j.ended })
	if j.end.StoppedBy != api.StopDisk {
		t.Errorf("the short container ended with %+v", j.end)
	}
}

func TestHadoopJobUnderAPathWithASpaceIsToldWhy(t *testing.T) {
	h := newFetchHarness(t)
	h.cfg.DataDir = filepath.Join(h.scratch, "a b")
	h.start()
	wantContains(t, h.awaitEnd(h.newHadoopApp(1).run("true"), -1, "").Diagnostics, "which has a space")
	h.awaitEnd(h.launch("true"), 0, "")
}
