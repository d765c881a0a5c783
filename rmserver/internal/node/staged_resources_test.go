package node

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// zipOf packs entries written as "file=text", all with one time.
func zipOf(year int, entries ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, "=")
		modified := time.Date(year, time.June, 1, 0, 0, 0, 0, time.UTC)
		file, _ := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
		_, _ = io.WriteString(file, text)
	}
	_ = w.Close()
	return out.String()
}

type staged = map[string]api.StagedResource

func (h *fetchHarness) stage(fileName string, kind api.ResourceType, text string) api.StagedResource {
	return api.StagedResource{FileName: fileName, Type: kind, Content: h.offer(text, nil)}
}

func (h *fetchHarness) launchStaged(user, command string, resources staged) *job {
	launch := api.Launch{Commands: api.Commands{Command: doubleQuoted.Replace(command)}, Environment: api.Entries{"S": h.scratch}}
	return h.launchManifest(user, api.LaunchManifest{Launch: launch, Staged: resources, Hadoop: &api.HadoopLaunch{}})
}

func TestStagedResourcesReachTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	h := newFetchHarness(t)
	h.start()
	python := zipOf(2020, "module.py=")
	jar := h.stage("wordcount.jar", api.ResourcePattern, zipOf(2020, "lib/dep.jar=dep", "Main.class=", "other/lib/no.jar="))
	jar.Pattern = "(?:classes/|lib/).*"
	j := h.launchStaged("ana", `bin/run; cat libs/a/b.jar; test -f pyspark.zip && find -L job.jar -type f | sort`, staged{
		"bin/run":     h.stage("run.sh", api.ResourceFile, "echo ran"),
		"pyspark.zip": h.stage("pyspark.zip", api.ResourceFile, python),
		"libs":        h.stage("libs17.zip", api.ResourceArchive, zipOf(2020, "a/b.jar=unpacked\n")),
		"job.jar":     jar,
	})
	h.wantOutput(j, "ran\nunpacked\njob.jar/lib/dep.jar\njob.jar/wordcount.jar\n")
	h.wantNoResourcesIn(h.path())
}

// wantNoResourcesIn checks that ended containers have left none of their jars under dir.
func (h *fetchHarness) wantNoResourcesIn(dir string) {
	h.tb.Helper()
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".jar" {
			h.tb.Errorf("an ended container has left %s", path)
		}
		return nil
	})
}

// The year of a file shows which of the zips it came from.
func TestAZipIsUnpackedOnceForEachUserWhateverItsTimes(t *testing.T) {
	t.Parallel()
	h := newFetchHarness(t)
	stop := h.start()
	const show = "cat libs/a.jar; date -r libs/a.jar +%Y"
	first := h.stage("libs1.zip", api.ResourceArchive, zipOf(2011, "a.jar=one "))
	again := h.stage("libs2.zip", api.ResourceArchive, zipOf(2012, "a.jar=one "))
	changed := h.stage("libs3.zip", api.ResourceArchive, zipOf(2013, "a.jar=two "))
	var together []*job
	for range 3 {
		together = append(together, h.launchStaged("ana", show, staged{"libs": first}))
	}
	for _, j := range together {
		h.wantOutput(j, "one 2011\n")
	}
	stop()
	h.start()
	h.wantOutput(h.launchStaged("ana", show, staged{"libs": first}), "one 2011\n")
	h.wantDownloads(first.Content, 1)
	h.wantOutput(h.launchStaged("ana", show, staged{"libs": again}), "one 2011\n")
	h.wantOutput(h.launchStaged("ana", show, staged{"libs": changed}), "two 2013\n")
	h.wantOutput(h.launchStaged("bob", show, staged{"libs": again}), "one 2012\n")
	if kept, _ := filepath.Glob(filepath.Join(h.cfg.DataDir, cacheName, "*"+again.Content.Digest)); len(kept) > 0 {
		t.Errorf("the cache keeps %v beside what was unpacked", kept)
	}
}

// wantResourcesUnchanged has one container try to change its staged resources, and another read them.
func (h *fetchHarness) wantResourcesUnchanged() {
	h.tb.Helper()
	resources := staged{
		"libs": h.stage("libs.zip", api.ResourceArchive, zipOf(2020, "a.jar=jar ")),
		"conf": h.stage("conf", api.ResourceFile, "conf "),
	}
	h.awaitEnd(h.launchStaged("ana", `chmod u+w libs/ libs/a.jar conf; ln "$(readlink conf)" linked; chmod u+w linked
		for file in libs/a.jar libs/new conf linked; do (echo changed >>$file); done; true`, resources), 0, "")
	h.wantOutput(h.launchStaged("ana", "cat libs/* conf", resources), "jar conf ")
	h.wantDownloads(resources["conf"].Content, 1)
}

func TestAContainerCannotChangeTheStagedResourcesOfTheNext(t *testing.T) {
	t.Parallel()
	h := newFetchHarness(t)
	h.start()
	h.wantResourcesUnchanged()
}

func TestAnUnpackedArchiveThatACrashDamagedIsMadeAgain(t *testing.T) {
	t.Parallel()
	h := newFetchHarness(t)
	stop := h.start()
	resources := staged{"libs": h.stage("libs.zip", api.ResourceArchive, zipOf(2020, "a.jar=whole"))}
	h.wantOutput(h.launchStaged("ana", "cat libs/a.jar", resources), "whole")
	stop()
	files, _ := filepath.Glob(filepath.Join(h.cfg.DataDir, cacheName, "*", "*", "a.jar"))
	if len(files) != 1 || os.WriteFile(files[0], make([]byte, len("whole")), 0) != nil {
		t.Fatalf("cannot damage %v", files)
	}
	h.start()
	h.wantOutput(h.launchStaged("ana", "cat libs/a.jar", resources), "whole")
}

func TestAContainerKeepsItsStagedResourcesWhenTheCacheDropsThem(t *testing.T) {
	t.Parallel()
	h := newFetchHarness(t)
	h.cfg.CacheBytes = 1009
	h.start()
	j := h.launchStaged("ana", `until [ -e "$S/go" ]; do sleep 0.02; done; cat libs/a.jar`,
		staged{"libs": h.stage("libs.zip", api.ResourceArchive, zipOf(2020, "a.jar=kept"))})
	h.awaitStart(j)
	h.awaitEmptyCache()
	h.touch("go")
	h.wantOutput(j, "kept")
}

func TestABadStagedResourceFailsItsContainerAndNotTheNode(t *testing.T) {
	t.Parallel()
	h := newFetchHarness(t)
	h.cfg.MaxResourceBytes = 3 << 20
	h.start()
	zeros := func(name string, size int) api.StagedResource {
		return h.stage(name+".zip", api.ResourceArchive, zipOf(2020, name+"="+strings.Repeat("0", size)))
	}
	badPattern := h.stage("job.jar", api.ResourcePattern, zipOf(2020, "a="))
	badPattern.Pattern = "(?<!x)"
	for want, resources := range map[string]staged{
		`"libs": it is not a whole zip`:     {"libs": h.stage("libs.zip", api.ResourceArchive, "text")},
		"is not a path inside the archive":  {"libs": h.stage("libs.zip", api.ResourceArchive, zipOf(2020, "../a="))},
		`"libs": unpacking "bomb": the con`: {"libs": zeros("bomb", 3<<20+1)},
		"more than the node's limit of 3":   {"a": zeros("a", 2<<20), "b": zeros("b", 1<<20+1)},
		"its pattern cannot be used":        {"job.jar": badPattern},
	} {
		j := h.launchStaged("ana", "true", resources)
		wantContains(t, h.awaitEnd(j, -1, "").Diagnostics, want)
	}
}
