//go:build all

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestApplicationWithALargeFileRunsAfterAFailover(t *testing.T) {
	t.Parallel()
	shared := filepath.Join(t.TempDir(), "shared")
	options := rmtest.Options{NoNode: true, Flags: []string{"--content-dir", shared}}
	c := minicluster.Start(t, minicluster.Options{Server: options, Etcd: rig.StartEtcd(t)})
	data := textOf("data ", 3_000_017)
	id := c.Submit("wc -c <data", withData(data))
	if got := contentFiles(shared); !slices.Equal(got, []int{len(data)}) {
		t.Errorf("the shared directory has files of %v bytes", got)
	}
	active, standby := c.AwaitActive()
	active.Kill()
	rig.Eventually(t, "the standby is active", standby.IsActive)
	c.AddAgent("n1", withVCores(1))
	expectEnd(t, c, id, api.EndSucceeded)
	if out := c.Log(c.Containers(id)[0].ID, "stdout"); strings.TrimSpace(out) != "3000017" {
		t.Errorf("it wrote %q", out)
	}
}

func TestJobCannotReadTheSharedDirectoryForContent(t *testing.T) {
	t.Parallel()
	etcd := rig.StartEtcd(t)
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		shared := rig.PublicDir(t) // as open as the root of a network file system may be
		store := "etcd://" + etcd.Address + "/" + filepath.Base(t.Name())
		options := rmtest.Options{Account: account, Flags: []string{"--store", store, "--lease", "1m", "--content-dir", shared}}
		c := minicluster.Start(t, minicluster.Options{Server: options})
		expectEnd(t, c, c.As("ana").Submit("true", withData(textOf("of ana ", 70_001))), api.EndSucceeded)
		files, _ := filepath.Glob(filepath.Join(shared, "*", "*-*-*"))
		if len(files) != 1 {
			t.Fatalf("the shared directory has %v", files)
		}
		wantSuccesses(t, c.As("bob"), probes{
			"run":    "true",
			"read":   "head -c 1 " + files[0],
			"delete": "rm " + files[0],
			"rename": "mv " + filepath.Dir(files[0]) + " " + shared + "/moved",
		}, []string{"run"})
	})
}

func TestFileThatTheDiskCannotTakeIsRefusedAndLosesNothing(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]func(t *testing.T, disk string) (rmtest.Options, string){
		"the data directory": func(_ *testing.T, disk string) (rmtest.Options, string) {
			return rmtest.Options{DataDir: filepath.Join(disk, "data")}, filepath.Join(disk, "data", "content")
		},
		"the shared directory": func(t *testing.T, disk string) (rmtest.Options, string) {
			store := "etcd://" + rig.StartEtcd(t).Address
			return rmtest.Options{Flags: []string{"--store", store, "--lease", "1m", "--content-dir", disk}}, disk
		},
	} {
		t.Run(name, func(t *testing.T) {
			disk := rig.SmallDisk(t, 12)
			o, content := options(t, disk)
			o.NoNode = true
			c := minicluster.Start(t, minicluster.Options{Server: o})
			ana, bob := c.As("ana"), c.As("bob")
			accepted := ana.NewJob("true")
			withData(textOf("first ", 3_000_017))(&accepted)
			check(t, ana.Client.Submit(t.Context(), accepted))
			filler := filepath.Join(disk, "filler")
			check(t, os.WriteFile(filler, make([]byte, 6_800_000), 0o600))

			// The refusal is the same whether or not another user has stored that file.
			for _, word := range []string{"first ", "second "} {
				job := bob.NewJob("true")
				withData(textOf(word, 3_000_017))(&job)
				if err := bob.Client.Submit(t.Context(), job); api.CodeOf(err) != api.CodeNoSpace {
					t.Errorf("a file that does not fit gave %v", err)
				}
			}
			if got := contentFiles(content); !slices.Equal(got, []int{3_000_017}) {
				t.Errorf("files of %v bytes are left", got)
			}
			check(t, ana.Client.Submit(t.Context(), accepted))
			bob.Submit("true")

			check(t, os.Remove(filler))
			rig.Eventually(t, "a large file is taken again", func() bool {
				job := bob.NewJob("true")
				withData(textOf("second ", 3_000_017))(&job)
				return bob.Client.Submit(t.Context(), job) == nil
			})
		})
	}
}
