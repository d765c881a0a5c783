//go:build all

package webhdfs_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestFilesSurviveAFailoverOnEtcd(t *testing.T) {
	t.Parallel()
	options := rmtest.Options{NoNode: true, Flags: []string{"--store", "etcd://" + rig.StartEtcd(t).Address, "--lease", "1m"}}
	first := rmtest.Start(t, options)
	options.DataDir = t.TempDir()
	if err := os.WriteFile(filepath.Join(options.DataDir, server.TokenFile), []byte(first.Token), 0o600); err != nil {
		t.Fatal(err)
	}
	second := rmtest.Start(t, options)
	ana := newUser(t, first, "ana")
	_, dir := ana.newApp()
	data := randomBytes(600_011)
	ana.write(dir+"/job.jar", data).is(http.StatusCreated)
	ana.write(dir+"/large", make([]byte, 64<<20+1)).throws("IOException", "give the servers --content-dir")

	ana.server = second
	ana.call("GET OPEN", dir+"/job.jar", nil).throws("StandbyException", "standby")
	first.Stop()
	rmtest.Eventually(t, "the standby to take over", func() bool {
		return ana.call("GET GETFILESTATUS", dir, nil).status == http.StatusOK
	})
	ana.wantFile(dir+"/job.jar", data)
	equal(t, "the directory", ana.list(dir), "job.jar")
	first.Restart() // so that the credential can be cancelled there
}
