package webhdfs_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestFilesAreReadBackAfterARestartAndFromABackup(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana := newUser(t, s, "ana")
	id, dir := ana.newApp()
	files := map[string][]byte{"empty": nil, "lib/a b+ü%20?.jar": randomBytes(4099), "lib/large.zip": randomBytes(1<<20 + 13)}
	for name, data := range files {
		ana.write(dir+"/"+name, data).is(http.StatusCreated)
	}
	check := func(u *user) {
		for name, data := range files {
			u.wantFile(dir+"/"+name, data)
		}
		equal(t, "the directory", u.list(dir), "empty lib")
		equal(t, "the staging directories", u.list("/user/ana/.sparkStaging"), id)
	}
	before := ana.stat(dir + "/lib/large.zip")
	equal(t, "the status", before, fileStatus{"", "FILE", "ana", "600", 1<<20 + 13, before.ModificationTime})
	s.Restart()
	check(ana)
	equal(t, "the status after a restart", ana.stat(dir+"/lib/large.zip"), before)

	backup, restored := filepath.Join(t.TempDir(), "backup.gz"), filepath.Join(t.TempDir(), "data")
	rmtest.MustRun(t, "backup", backup, "--data-dir", s.DataDir)
	rmtest.MustRun(t, "restore", backup, "--data-dir", restored)
	check(newUser(t, rmtest.Start(t, rmtest.Options{NoNode: true, DataDir: restored}), "ana"))
}

func TestOperationsOfTheFrameworks(t *testing.T) {
	t.Parallel()
	audit := filepath.Join(t.TempDir(), "audit")
	s := rmtest.Start(t, rmtest.Options{NoNode: true, Flags: []string{"--audit-log", audit}})
	ana := newUser(t, s, "ana")
	id, _ := ana.newApp()
	const parent = "/tmp/hadoop-yarn/staging/ana/.staging"
	dir := parent + "/" + strings.Replace(id, "application", "job", 1)
	answer := func(request, path string) string {
		return strings.TrimSpace(string(ana.call(request, path, nil).is(http.StatusOK).body))
	}
	const yes, no = `{"boolean":true}`, `{"boolean":false}`

	equal(t, "the home", answer("GET GETHOMEDIRECTORY", "/"), `{"Path":"/user/ana"}`)
	equal(t, "MapReduce's directory", ana.stat(parent), fileStatus{Type: "DIRECTORY", Owner: "ana", Permission: "700"})
	ana.call("GET GETFILESTATUS", dir, nil).throws("FileNotFoundException", dir)
	equal(t, "mkdirs", answer("PUT MKDIRS", dir+"/files"), yes)
	answer("PUT SETPERMISSION&permission=644", dir+"/job.tmp") // before the upload has ended
	data := randomBytes(70_001)
	ana.write(dir+"/job.tmp", data).is(http.StatusCreated)
	ana.call("PUT CREATE", dir+"/job.tmp", nil).throws("FileAlreadyExistsException", "staged already")
	equal(t, "the replication", answer("PUT SETREPLICATION&replication=10", dir+"/job.tmp"), yes)
	equal(t, "the rename", answer("PUT RENAME&destination="+dir+"/job.split", dir+"/job.tmp"), yes)
	equal(t, "its repeat", answer("PUT RENAME&destination="+dir+"/job.split", dir+"/job.tmp"), no)
	ana.call("PUT RENAME&renameoptions=NONE&destination="+dir+"/x", dir+"/job.tmp", nil).throws("FileAlreadyExistsException", "missing")

	for query, want := range map[string][]byte{"offset=69990": data[69990:], "offset=7&length=11": data[7:18], "offset=70001": nil} {
		if got := ana.call("GET OPEN&"+query, dir+"/job.split", nil).is(http.StatusOK).body; !bytes.Equal(got, want) {
			t.Errorf("%s: got %x, want %x", query, got, want)
		}
	}
	ana.call("GET OPEN&offset=70002", dir+"/job.split", nil).throws("IOException", "past the end")
	ana.call("GET OPEN&length=-1", dir+"/job.split", nil).throws("IOException", "give 0 or more")
	ana.call("GET OPEN", dir, nil).throws("FileNotFoundException", "is a directory")
	ana.call("POST APPEND", dir+"/job.split", nil).throws("IOException", `does not serve "POST APPEND"`)
	ana.call("GET DELETE", dir, nil).throws("IOException", "does not serve")

	ana.call("DELETE DELETE", dir, nil).throws("IOException", "not empty")
	equal(t, "the deletion", answer("DELETE DELETE&recursive=true", dir), yes)
	equal(t, "its repeat", answer("DELETE DELETE&recursive=true", dir), no)
	awaitNoContentFiles(t, s)
	lines := string(must(os.ReadFile(audit))(t))
	for _, action := range []string{"mkdir", "write", "rename", "delete"} {
		equal(t, "audit lines of "+action, strings.Count(lines, `"action":"staging.`+action), 1)
	}
}

func TestPathOutsideStagingIsRefusedAndNotReportedAsMissing(t *testing.T) {
	t.Parallel()
	ana := newUser(t, rmtest.Start(t, rmtest.Options{NoNode: true}), "ana")
	id, dir := ana.newApp()
	ana.write(dir+"/a", nil).is(http.StatusCreated)
	for _, path := range []string{"/", "/user/ana/output", "/results/" + id + "/part-0", "/user/ana/.staging/notes", dir + "/../../x"} {
		for _, request := range []string{"GET GETFILESTATUS", "GET LISTSTATUS", "GET OPEN", "PUT MKDIRS", "PUT CREATE", "DELETE DELETE"} {
			ana.call(request, path, nil).throws("IOException", "write file:///")
		}
		ana.call("PUT RENAME&destination="+path, dir+"/a", nil).throws("IOException", "write file:///")
	}
	ana.write(dir, nil).throws("IOException", "name a file in it")
	ana.write(dir+"/"+strings.Repeat("n", 256), nil).throws("IOException", "shorten it")
}

func TestFilesAreTheirUsersAlone(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana, ben := newUser(t, s, "ana"), newUser(t, s, "ben")
	_, dir := ana.newApp()
	ana.write(dir+"/job.jar", []byte("ana's")).is(http.StatusCreated)

	ben.call("GET OPEN", dir+"/job.jar", nil).throws("FileNotFoundException", "not staged")
	equal(t, "what ben lists", ben.list("/user/ana/.sparkStaging"), "")
	ben.write(dir+"/job.jar", []byte("ben's")).is(http.StatusCreated)
	ben.call("DELETE DELETE&recursive=true", dir, nil).is(http.StatusOK)
	ana.wantFile(dir+"/job.jar", []byte("ana's"))

	open := s.URL + "/webhdfs/v1" + dir + "/job.jar?op=OPEN&data=true&"
	wrong := ana.token
	wrong.Password = ben.token.Password
	for _, query := range []string{"user.name=ana", "delegation=" + s.Token, "delegation=" + hadooptoken.FormatURL(wrong)} {
		ana.send("GET", open+query, nil).throws("AccessControlException", "rmserver hadoop-env")
	}
}

func TestUploadStopsAtTheBudgetAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true, Flags: []string{"--user-stored-mb", "3"}})
	ana := newUser(t, s, "ana")
	_, dir := ana.newApp()
	ana.write(dir+"/fits", randomBytes(2<<20+5)).is(http.StatusCreated)

	ana.write(dir+"/large", randomBytes(19<<20+1)).throws("IOException", "even a part of the file is too much")
	ana.write(dir+"/just-over", randomBytes(1<<20)).throws("IOException", "the budget for a user's stored bytes is 3 MiB")
	ana.write(dir+"/rest", randomBytes(1<<20-9999)).is(http.StatusCreated)
	equal(t, "the directory", ana.list(dir), "fits rest")
	ana.call("DELETE DELETE&recursive=true", dir, nil).is(http.StatusOK)
	awaitNoContentFiles(t, s)
}

func TestBrokenUploadKeepsTheFileThatWasThere(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana := newUser(t, s, "ana")
	_, dir := ana.newApp()
	ana.write(dir+"/job.jar", []byte("whole")).is(http.StatusCreated)

	body, sender := io.Pipe()
	address := fmt.Sprintf("%s/webhdfs/v1%s/job.jar?op=CREATE&overwrite=true&data=true&delegation=%s",
		s.URL, dir, hadooptoken.FormatURL(ana.token))
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPut, address, body))(t)
	go func() { _, _ = http.DefaultTransport.RoundTrip(request) }() //nolint:bodyclose // it fails
	must(sender.Write(randomBytes(300_007)))(t)
	rmtest.Eventually(t, "the upload to reach the disk", func() bool { return len(contentFiles(t, s)) == 1 })
	sender.CloseWithError(iotest.ErrTimeout)

	awaitNoContentFiles(t, s)
	ana.wantFile(dir+"/job.jar", []byte("whole"))
}
