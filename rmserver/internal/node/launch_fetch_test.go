package node

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// fetchHarness puts the routes for launches in front of the fake server. Its maps are guarded by that server's mutex.
type fetchHarness struct {
	*harness
	manifests map[string]api.LaunchManifest // by container
	senders   map[string]sender             // by digest
	downloads map[string]int                // by digest
}

// sender answers the nth request for some content, from 1.
type sender func(w http.ResponseWriter, r *http.Request, nth int)

func newFetchHarness(t *testing.T) *fetchHarness {
	h := &fetchHarness{newHarness(t), map[string]api.LaunchManifest{}, map[string]sender{}, map[string]int{}}
	behind, _ := url.Parse(h.url)
	proxy := httputil.NewSingleHostReverseProxy(behind)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	mux := http.NewServeMux()
	mux.Handle("/", proxy)
	mux.HandleFunc(api.BasePath+"/nodes/n1/launches/{container}", func(w http.ResponseWriter, r *http.Request) {
		h.change(func() { _ = json.NewEncoder(w).Encode(h.manifests[r.PathValue("container")]) })
	})
	mux.HandleFunc(api.BasePath+"/nodes/n1/launches/{container}/content/{digest}", func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.downloads[r.PathValue("digest")]++
		send, nth := h.senders[r.PathValue("digest")], h.downloads[r.PathValue("digest")]
		h.mu.Unlock()
		w.Header().Set("Content-Type", "application/octet-stream")
		send(w, r, nth)
	})
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)
	h.cfg.Conn = testConfig(front.URL, "").Conn
	return h
}

// start is [harness.start] with an agent that makes only [minFetchAttempts].
func (h *fetchHarness) start() (stop func()) {
	a, err := Open(h.cfg)
	if err != nil {
		h.tb.Fatal(err)
	}
	a.containers.fetcher.retryTime = 0
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = a.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	h.tb.Cleanup(stop)
	return stop
}

// offer returns the reference to text. Requests for it go to send, or if that is nil get the text.
func (h *fetchHarness) offer(text string, send sender) api.Content {
	if send == nil {
		send = func(w http.ResponseWriter, _ *http.Request, _ int) { _, _ = io.WriteString(w, text) }
	}
	content := api.Content{Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(text))), Size: int64(len(text))}
	h.change(func() { h.senders[content.Digest] = send })
	return content
}

func (h *fetchHarness) launchManifest(user string, manifest api.LaunchManifest, options ...func(*job)) *job {
	h.change(func() { h.manifests[containerID(h.lastID+1)] = manifest })
	return h.launch("", append(options, func(j *job) { j.Launch, j.FetchLaunch, j.User = nil, true, user })...)
}

// launchWithFile gives the command the content as bin/file.
func (h *fetchHarness) launchWithFile(user, command string, content api.Content, options ...func(*job)) *job {
	launch := api.Launch{Commands: api.Commands{Command: command}}
	return h.launchManifest(user, api.LaunchManifest{Launch: launch, Files: map[string]api.Content{"bin/file": content}}, options...)
}

func (h *fetchHarness) wantOutput(j *job, want string) {
	h.tb.Helper()
	h.awaitEnd(j, 0, "")
	if got := h.stdout(j); got != want {
		h.tb.Errorf("%s wrote %.200q, want %.200q", j.ID, got, want)
	}
}

func (h *fetchHarness) wantDownloads(content api.Content, want int) {
	h.tb.Helper()
	h.change(func() {
		if got := h.downloads[content.Digest]; got != want {
			h.tb.Errorf("the content was asked for %d times, want %d", got, want)
		}
	})
}

func (h *fetchHarness) awaitDownload(content api.Content, nth int) {
	h.tb.Helper()
	h.await("the content is asked for", func() bool { return h.downloads[content.Digest] >= nth })
}

func (h *fetchHarness) awaitEmptyCache() {
	h.tb.Helper()
	rig.Eventually(h.tb, "the cache is empty", func() bool {
		entries, _ := os.ReadDir(filepath.Join(h.cfg.DataDir, cacheName))
		return len(entries) == 0
	})
}

// stallingUntil sends half of the text, and the rest once resume is closed.
func stallingUntil(text string, resume <-chan struct{}) sender {
	return func(w http.ResponseWriter, r *http.Request, _ int) {
		_, _ = io.WriteString(w, text[:len(text)/2])
		_ = http.NewResponseController(w).Flush()
		select {
		case <-resume:
			_, _ = io.WriteString(w, text[len(text)/2:])
		case <-r.Context().Done():
		}
	}
}

// helloScript is long enough for a part of it to reach the disk before the rest has arrived.
var helloScript = "#!/bin/sh\necho hello\n#" + strings.Repeat("x", 10_007)

func TestInstancesShareOneFetchAndEachOwnsItsCopy(t *testing.T) {
	h := newFetchHarness(t)
	stop := h.start()
	resume := make(chan struct{})
	content := h.offer(helloScript, stallingUntil(helloScript, resume))
	const command = "bin/file; echo 'echo changed' >bin/file"
	var instances []*job
	for range 5 {
		instances = append(instances, h.launchWithFile("ana", command, content))
	}
	h.awaitConfirmed()
	close(resume)
	for _, j := range instances {
		h.wantOutput(j, "hello\n")
	}
	stop()
	h.start()
	h.wantOutput(h.launchWithFile("ana", command, content), "hello\n")
	h.wantDownloads(content, 1)
	h.wantOutput(h.launchWithFile("ben", command, content), "hello\n")
	h.wantDownloads(content, 2)

	const modes = "ls -ldn bin bin/file | awk '{print $1, $3, $4}'"
	inline := h.launch(modes, func(j *job) { j.Launch.Files = api.Entries{"bin/file": ""} })
	h.awaitEnd(inline, 0, "")
	h.wantOutput(h.launchWithFile("ana", modes, content), h.stdout(inline))
}

func TestStalledFetchDelaysNothingAndCanBeStopped(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	content := h.offer(helloScript, stallingUntil(helloScript, nil))
	killed := h.launchWithFile("ana", "true", content)
	h.awaitDownload(content, 1)
	waiter := h.launchWithFile("ana", "true", content)
	late := h.launchWithFile("ana", "true", content, func(j *job) { j.deadline = time.Now().Add(50 * time.Millisecond) })

	h.wantOutput(h.launchWithFile("ana", "cat bin/file", h.offer("other", nil)), "other")
	h.awaitEnd(late, -1, api.StopDeadline)
	h.stop(killed)
	h.awaitEnd(killed, -1, api.StopOrdered)
	h.awaitDownload(content, 2)
	h.stop(waiter)
	h.awaitEnd(waiter, -1, api.StopOrdered)
}

func TestFetchStartsAgainUnderTheNextAgent(t *testing.T) {
	h := newFetchHarness(t)
	stop := h.start()
	resume := make(chan struct{})
	content := h.offer(helloScript, stallingUntil(helloScript, resume))
	j := h.launchWithFile("ana", "bin/file", content)
	h.awaitDownload(content, 1)
	stop()
	close(resume)
	h.start()
	h.wantOutput(j, "hello\n")
}

func TestContentLargerThanTheCacheIsUsedAndNotKept(t *testing.T) {
	h := newFetchHarness(t)
	h.cfg.CacheBytes = 101
	h.start()
	j := h.launchWithFile("ana", "bin/file; sleep 600", h.offer(helloScript, nil))
	h.awaitStart(j)
	h.awaitEmptyCache()
	rig.Eventually(t, "the script has run", func() bool { return h.stdout(j) == "hello\n" })
}

func TestFailedFetchIsTheNodesFaultUnlessNoNodeCouldSucceed(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	refusing := func(status int, code api.Code) sender {
		return func(w http.ResponseWriter, _ *http.Request, _ int) {
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(map[string]any{"RemoteException": api.Error{Code: code, Message: "as the server says"}})
		}
	}
	breakOff := func(w http.ResponseWriter, _ *http.Request, _ int) {
		_, _ = io.WriteString(w, helloScript[:5003])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	damaged := func(w http.ResponseWriter, _ *http.Request, _ int) { _, _ = io.WriteString(w, "other bytes") }
	for _, c := range []struct {
		send      sender
		downloads int
		cause     api.StopCause
		says      string
	}{
		{refusing(404, api.CodeNotFound), 1, "", `the file "bin/file": as the server says`},
		{refusing(500, api.CodeInternal), minFetchAttempts, "", "as the server says"},
		{damaged, minFetchAttempts, "", "the server's copy is damaged"},
		{refusing(503, api.CodeUnavailable), minFetchAttempts, api.StopNodeFault, "as the server says"},
		{breakOff, minFetchAttempts, api.StopNodeFault, "broke off"},
	} {
		content := h.offer(fmt.Sprint(helloScript, c.says, c.cause), c.send)
		wantContains(t, h.awaitEnd(h.launchWithFile("ana", "true", content), -1, c.cause).Diagnostics, c.says)
		h.wantDownloads(content, c.downloads)
	}
	huge := api.Content{Digest: strings.Repeat("0", 64), Size: 1 << 60}
	wantContains(t, h.awaitEnd(h.launchWithFile("ana", "true", huge), -1, api.StopDisk).Diagnostics, "larger than the free space")
	h.awaitEmptyCache()

	flaky := h.offer(helloScript, func(w http.ResponseWriter, r *http.Request, nth int) {
		if nth == 1 {
			breakOff(w, r, nth)
		}
		_, _ = io.WriteString(w, helloScript)
	})
	h.wantOutput(h.launchWithFile("ana", "bin/file", flaky), "hello\n")
}

func TestFileMayReadLikeTheReplyOfAStandby(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	const text = "This is standby RM."
	h.wantOutput(h.launchWithFile("ana", "cat bin/file", h.offer(text, nil)), text)
}

func TestStoredVariablesArriveInOrderAndSecretsTouchNoDisk(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	h.touch("resource")
	secret := fmt.Sprint("secret of ", os.Getpid())
	part := func(p api.LaunchPart) api.Content {
		text, _ := json.Marshal(p)
		return h.offer(string(text), nil)
	}
	j := h.launchManifest("ana", api.LaunchManifest{
		Launch: api.Launch{Environment: api.Entries{"B": "inline", "C": "inline"}},
		Rest: part(api.LaunchPart{
			Command: `echo $A $B $C ${#D}; cat small fetched`, Environment: map[string]string{"A": "stored", "B": "stored"},
			Files:     map[string]string{"small": "file"},
			Resources: map[string]api.LaunchPartResource{"fetched": {URL: "file://" + h.scratch + "/resource", Type: api.ResourceFile}},
		}),
		Secrets: part(api.LaunchPart{Secrets: map[string]string{"C": secret, "D": secret}}),
	})
	h.wantOutput(j, fmt.Sprintf("stored inline inline %d\nfile", len(secret)))
	_ = filepath.WalkDir(h.cfg.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if text, _ := os.ReadFile(path); strings.Contains(string(text), secret) {
				t.Errorf("%s holds the secret", path)
			}
		}
		return nil
	})
}

func TestLargeLaunchWaitsOnlyForThoseOfItsOwnUserAndTakesNoDiskMeanwhile(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	file := h.offer("text", nil)
	launch := func(user string, secrets api.Content, files map[string]api.Content) *job {
		command := api.Launch{Commands: api.Commands{Command: "true"}}
		return h.launchManifest(user, api.LaunchManifest{Launch: command, Secrets: secrets, Files: files})
	}
	huge, small := h.offer(helloScript, stallingUntil(helloScript, nil)), h.offer("{}", nil)
	huge.Size = 3 * userLaunchBytes
	first := launch("ana", huge, nil)
	h.awaitDownload(huge, 1)
	second := launch("ana", small, map[string]api.Content{"file": file})
	h.awaitEnd(launch("ben", small, nil), 0, "")
	h.wantDownloads(small, 1)
	h.wantDownloads(file, 0)
	h.stop(first)
	h.awaitEnd(second, 0, "")
}

func TestUserHasOnlyAFewDownloadsAtATime(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	var stalled *job
	for i := range userDownloads {
		text := fmt.Sprint(helloScript, i)
		content := h.offer(text, stallingUntil(text, nil))
		stalled = h.launchWithFile("ana", "true", content)
		h.awaitDownload(content, 1)
	}
	content := h.offer(helloScript, nil)
	waiting := h.launchWithFile("ana", "bin/file", content)
	h.wantOutput(h.launchWithFile("ben", "bin/file", content), "hello\n")
	h.wantDownloads(content, 1)
	h.stop(stalled)
	h.wantOutput(waiting, "hello\n")
}

func TestFetchThatHasTakenLongStillOutlastsAFailover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetch := &launchFetch{launchFetcher: &launchFetcher{retryTime: fetchRetryTime}}
		judge, refused := fetch.retryPolicy(), errors.New("connection refused")
		time.Sleep(7 * fetchRetryTime)
		outage := time.Now()
		for judge(t.Context(), refused) == nil {
			time.Sleep(time.Second)
		}
		if lasted := time.Since(outage); lasted != fetchRetryTime {
			t.Errorf("it gave up after %v, want %v", lasted, fetchRetryTime)
		}
	})
}

func TestFileThatLeftTheCacheBeforeItsCopyIsTheNodesFault(t *testing.T) {
	h := newFetchHarness(t)
	h.start()
	// Secrets are fetched last.
	secrets := h.offer("{}", func(w http.ResponseWriter, _ *http.Request, _ int) {
		_ = os.RemoveAll(filepath.Join(h.cfg.DataDir, cacheName))
		_, _ = io.WriteString(w, "{}")
	})
	files := map[string]api.Content{"file": h.offer("text", nil)}
	h.awaitEnd(h.launchManifest("ana", api.LaunchManifest{Files: files, Secrets: secrets}), -1, api.StopNodeFault)
	h.wantOutput(h.launchWithFile("ana", "cat bin/file", files["file"]), "text")
}
