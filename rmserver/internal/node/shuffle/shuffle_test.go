package shuffle

import (
	"encoding/binary"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

const (
	job    = "job_1767225600000_0007"
	jobKey = "the job's key"
	map0   = "attempt_1767225600000_0007_m_000000_0"
	map1   = "attempt_1767225600000_0007_m_000001_2"
)

// testNode has the directory of one job, and the key of a second.
type testNode struct {
	t        *testing.T
	dir, url string
}

func (n *testNode) ShuffleToken(app api.AppID) ([]byte, error) {
	key, known := map[int]string{7: jobKey, 8: "another job's key", 9: ""}[app.Seq]
	if !known {
		return nil, fs.ErrNotExist
	}
	return hadooptoken.Append(nil, api.HadoopToken{Password: []byte(key), Kind: "mapreduce.job"}), nil
}

func (n *testNode) OpenLocalDir(app api.AppID) (*os.Root, error) {
	if app.Seq != 7 {
		return nil, fs.ErrNotExist
	}
	return os.OpenRoot(n.dir)
}

func startNode(t *testing.T) *testNode {
	n := &testNode{t: t, dir: t.TempDir()}
	server := httptest.NewServer(Handler(n, slog.New(slog.DiscardHandler)))
	t.Cleanup(server.Close)
	n.url = server.URL
	n.writeMap(map0, "zero for 0"+"zero for 1", indexEntry{0, 10, 10}, indexEntry{10, 77, 10})
	return n
}

func (n *testNode) check(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n *testNode) path(mapID, name string) string {
	return filepath.Join(n.dir, "output", mapID, name)
}

func (n *testNode) writeMap(mapID, data string, entries ...indexEntry) {
	n.t.Helper()
	index, err := binary.Append(nil, binary.BigEndian, entries)
	n.check(err)
	n.check(os.MkdirAll(n.path(mapID, ""), 0o700))
	n.check(os.WriteFile(n.path(mapID, dataFile), []byte(data), 0o600))
	n.check(os.WriteFile(n.path(mapID, indexFile), append(index, "checksum"...), 0o600))
}

// request returns a reducer's request.
func (n *testNode) request(key, query string) *http.Request {
	n.t.Helper()
	r, err := http.NewRequestWithContext(n.t.Context(), http.MethodGet, n.url+"/mapOutput?"+query, nil)
	n.check(err)
	r.Header = http.Header{
		"name": {"mapreduce"}, "version": {"1.0.0"}, "UrlHash": {sign([]byte(key), r.URL.Port()+"/mapOutput?"+query)},
	}
	return r
}

func (n *testNode) send(r *http.Request) (status int, header http.Header, body string) {
	n.t.Helper()
	resp, err := http.DefaultClient.Do(r)
	n.check(err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	n.check(err)
	return resp.StatusCode, resp.Header, string(data)
}

func (n *testNode) expectRefusal(r *http.Request, wantStatus int, wantText string) {
	n.t.Helper()
	status, header, body := n.send(r)
	if status != wantStatus || !strings.Contains(body, wantText) || header.Get("ReplyHash") != "" {
		n.t.Errorf("%s: got %d %q, want %d and %q, unsigned", r.URL.RawQuery, status, body, wantStatus, wantText)
	}
}

func TestSignatureIsHMACSHA1InBase64(t *testing.T) {
	// The second test case of RFC 2202.
	if got, want := sign([]byte("Jefe"), "what do ya want for nothing?"), "7/zfauXrL6LSdBbV8YTfnCWafHk="; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReducerGetsItsPartitionOfEachMap(t *testing.T) {
	n := startNode(t)
	large := strings.Repeat("x", 0x011171)
	n.writeMap(map1, "abc"+large, indexEntry{0, 3, 3}, indexEntry{3, 300, int64(len(large))})
	r := n.request(jobKey, "job="+job+"&reduce=1&map="+map1+","+map0)

	status, header, body := n.send(r)
	want := "\x25" + map1 + "\x8d\x01\x11\x71" + "\x8e\x01\x2c" + "\x01" + large + "\x25" + map0 + "\x0a\x4d\x01" + "zero for 1"
	if status != http.StatusOK || body != want {
		t.Errorf("got %d and %d bytes, %.60q; want %d bytes, %.60q", status, len(body), body, len(want), want)
	}
	for name, want := range map[string]string{
		"name": "mapreduce", "version": "1.0.0", "ReplyHash": sign([]byte(jobKey), r.Header["UrlHash"][0]), //nolint:staticcheck // as Java spells it
	} {
		if got := header.Get(name); got != want {
			t.Errorf("the header %s is %q, want %q", name, got, want)
		}
	}
}

func TestOnlyTheJobsKeyOpensItsOutput(t *testing.T) {
	n := startNode(t)
	rest := "&reduce=0&map=" + map0
	changed := n.request(jobKey, "job="+job+rest)
	changed.URL.RawQuery = "job=" + job + "&reduce=1&map=" + map0
	unsigned := n.request(jobKey, "job="+job+rest)
	unsigned.Header = http.Header{}
	for _, r := range []*http.Request{
		changed, unsigned,
		n.request("another job's key", "job="+job+rest),
		n.request("", "job=job_1767225600000_0009"+rest),
		n.request(jobKey, "job=job_1767225600000_0010"+rest),
		n.request(jobKey, "job=../"+job+rest),
		n.request(jobKey, ""),
	} {
		n.expectRefusal(r, http.StatusUnauthorized, "not signed")
	}
	n.expectRefusal(n.request("another job's key", "job=job_1767225600000_0008"+rest), http.StatusNotFound, "cannot be read")
}

func TestMalformedRequestsAreRefused(t *testing.T) {
	n := startNode(t)
	for query, want := range map[string]string{
		"map=" + map0:                           "number of a reducer",
		"reduce=-1&map=" + map0:                 "number of a reducer",
		"reduce=384307168202282326&map=" + map0: "number of a reducer",
		"reduce=0":                              "attempt ids",
		"reduce=0&map=" + map0 + ",":            "attempt ids",
		"reduce=0&map=" + url.QueryEscape("../output/"+map0): "attempt ids",
	} {
		n.expectRefusal(n.request(jobKey, "job="+job+"&"+query), http.StatusBadRequest, want)
	}
	r := n.request(jobKey, "job="+job+"&reduce=0&map="+map0)
	r.Header["version"] = []string{"2.0.0"}
	n.expectRefusal(r, http.StatusBadRequest, "only version 1.0.0")
}

func TestAJobsFilesAreNotTrusted(t *testing.T) {
	replaceData := func(create func(n *testNode, path string) error) func(*testNode) {
		return func(n *testNode) {
			n.writeMap(map1, "", indexEntry{0, 6, 6})
			n.check(os.Remove(n.path(map1, dataFile)))
			n.check(create(n, n.path(map1, dataFile)))
		}
	}
	for name, c := range map[string]struct {
		prepare func(*testNode)
		want    string
	}{
		"no entry":        {func(n *testNode) { n.writeMap(map1, "data") }, "no entry for reducer 0"},
		"past the end":    {func(n *testNode) { n.writeMap(map1, "data", indexEntry{1, 4, 4}) }, "points outside"},
		"negative offset": {func(n *testNode) { n.writeMap(map1, "data", indexEntry{-1, 1, 1}) }, "points outside"},
		"overflow":        {func(n *testNode) { n.writeMap(map1, "data", indexEntry{1 << 62, 1, 1 << 62}) }, "points outside"},
		"pipe":            {replaceData(func(_ *testNode, path string) error { return syscall.Mkfifo(path, 0o600) }), "not a regular file"},
		"link out of the directory": {replaceData(func(n *testNode, path string) error {
			outside := filepath.Join(n.t.TempDir(), "outside")
			n.check(os.WriteFile(outside, []byte("secret"), 0o600))
			return os.Symlink(outside, path)
		}), "escapes"},
		"hard link": {replaceData(func(n *testNode, path string) error {
			return os.Link(n.path(map0, dataFile), path)
		}), "a second link"},
	} {
		t.Run(name, func(t *testing.T) {
			n := startNode(t)
			c.prepare(n)
			n.expectRefusal(n.request(jobKey, "job="+job+"&reduce=0&map="+map0+","+map1), http.StatusInternalServerError, c.want)
		})
	}
}
