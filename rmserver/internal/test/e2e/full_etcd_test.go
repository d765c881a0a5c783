//go:build all

package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// etcdQuota is small, so that a test soon writes more than it.
const etcdQuota = 17_000_023

// The sections of the guide whose commands the tests run.
const (
	guideUsers    = "### Set up etcd"
	guideOwnEtcd  = "#### An etcd of its own"
	guideRecovery = "### After etcd's alarm"
)

// guardedEtcd is an etcd with the users that the guide sets up, and root's connection to it.
type guardedEtcd struct {
	*rig.Etcd
	t    *testing.T
	etc  string // stands for /etc
	root *clientv3.Client
}

func startGuardedEtcd(t *testing.T, program string, flags ...string) *guardedEtcd {
	flags = append(flags, fmt.Sprint("--quota-backend-bytes=", etcdQuota), "--bcrypt-cost=4")
	e := &guardedEtcd{Etcd: rig.StartEtcdFrom(t, program, flags...), t: t, etc: t.TempDir()}
	for _, file := range []string{"etcd/root.password", "rmserver/etcd.password"} {
		check(t, os.Mkdir(filepath.Join(e.etc, filepath.Dir(file)), 0o700))
		check(t, os.WriteFile(filepath.Join(e.etc, file), []byte("secret-of-"+filepath.Dir(file)+"\n"), 0o600))
	}
	e.follow(guideUsers)
	var err error
	e.root, err = clientv3.New(clientv3.Config{
		Endpoints: []string{e.Address}, Username: "root", Password: "secret-of-etcd", Logger: zap.NewNop(),
	})
	check(t, err)
	t.Cleanup(func() { _ = e.root.Close() })
	return e
}

// guideSection returns the guide to operating a cluster from a heading on.
func guideSection(t *testing.T, heading string) string {
	t.Helper()
	guide, err := os.ReadFile("../../../../templates/guides/operating.md.tmpl")
	check(t, err)
	_, section, found := strings.Cut(string(guide), "\n"+heading+"\n")
	if !found {
		t.Fatalf("the guide has no section %q", heading)
	}
	return section
}

// follow runs the first commands under a heading of the guide.
func (e *guardedEtcd) follow(heading string) {
	e.t.Helper()
	_, commands, _ := strings.Cut(guideSection(e.t, heading), "```shell\n")
	commands, _, _ = strings.Cut(commands, "```")
	rig.Output(e.t, "env", "ETCDCTL_ENDPOINTS="+e.Address, "ETCDCTL_COMMAND_TIMEOUT=1m", "ETCDCTL_DIAL_TIMEOUT=1m",
		"sh", "-ec", strings.ReplaceAll(commands, "/etc/", e.etc+"/"))
}

func (e *guardedEtcd) startPair(flags ...string) *minicluster.Cluster {
	flags = append(flags, "--etcd-user", "rmserver", "--etcd-password-file", filepath.Join(e.etc, "rmserver/etcd.password"))
	return minicluster.Start(e.t, minicluster.Options{Etcd: e.Etcd, Server: rmtest.Options{
		NoNode: true, Flags: append(flags, "--master-timeout", "1h"),
	}})
}

func (e *guardedEtcd) status() *clientv3.StatusResponse {
	e.t.Helper()
	status, err := clientv3.NewMaintenanceFromMaintenanceClient(
		clientv3.RetryMaintenanceClient(e.root, e.root.ActiveConnection()), nil).Status(e.t.Context(), e.Address)
	check(e.t, err)
	return status
}

// othersKey returns a new key of another user of etcd.
func othersKey() string { return "/other/" + rand.Text() }

func (e *guardedEtcd) deleteOthersKeys() {
	e.t.Helper()
	_, err := e.root.Delete(e.t.Context(), "/other/", clientv3.WithPrefix())
	check(e.t, err)
}

// fill writes another user's keys until etcd is over its quota, where etcd 3.4 refuses most.
func (e *guardedEtcd) fill() {
	e.t.Helper()
	var err error
	for i := 0; err == nil && i < 2*etcdQuota/50_021; i++ {
		_, err = e.root.Put(e.t.Context(), othersKey(), strings.Repeat("x", 50_021))
	}
	if !errors.Is(err, rpctypes.ErrNoSpace) {
		e.t.Fatalf("filling etcd gave %v", err)
	}
}

// churn submits and kills applications, each with a file of its own, until so many bytes have been
// taken or one is refused. It fails the test if etcd reaches its quota.
func (e *guardedEtcd) churn(c *minicluster.Cluster, bytes int) (taken int, refusal error) {
	e.t.Helper()
	const each = 196_613
	for ; taken < bytes; taken += each {
		job := c.NewJob("true")
		withNoise(each)(&job)
		refusal = c.Client.Submit(e.t.Context(), job)
		if status := e.status(); status.DbSize >= etcdQuota || len(status.Errors) > 0 {
			e.t.Fatalf("after %d bytes etcd has %d, and reports %q", taken, status.DbSize, status.Errors)
		}
		if refusal != nil {
			expectNoSpace(e.t, "a submission", refusal, "etcd is near its quota of 16 MiB")
			return taken, refusal
		}
		_, err := c.Client.Kill(e.t.Context(), job.ID)
		check(e.t, err)
	}
	return taken, nil
}

// churnThrough waits out each refusal, until more than the quota has gone through etcd.
func (e *guardedEtcd) churnThrough(c *minicluster.Cluster) {
	e.t.Helper()
	left := etcdQuota * 5 / 4
	rig.Eventually(e.t, "more than the quota has been taken", func() bool {
		if _, space := awaitStoreSpace(e.t, c, api.SpaceOK, api.SpaceFull); space.State == api.SpaceFull {
			e.t.Fatal(space.Report)
		}
		taken, _ := e.churn(c, left)
		left -= taken
		return left <= 0
	})
	expectServersRun(e.t, c)
}

func TestEtcdWithUsersStaysWithinItsQuota(t *testing.T) {
	t.Parallel()
	t.Run("an old etcd, which lets any user compact", func(t *testing.T) {
		t.Parallel()
		e := startGuardedEtcd(t, "etcd")
		e.churnThrough(e.startPair())
	})
	t.Run("an etcd of its own", func(t *testing.T) {
		t.Parallel()
		e := startGuardedEtcd(t, rig.NewestEtcd(t))
		c := e.startPair()
		// Until the guide's last step is done, the server says what is missing and fills nothing up.
		rig.Eventually(t, "the refusal names the role", func() bool {
			_, refusal := e.churn(c, 2*etcdQuota)
			return refusal != nil && strings.Contains(refusal.Error(), "give the server's etcd user the role root")
		})
		e.follow(guideOwnEtcd)
		e.churnThrough(c)
	})
	t.Run("a shared etcd", func(t *testing.T) {
		t.Parallel()
		section := guideSection(t, "#### A shared etcd")
		compaction := regexp.MustCompile(`(--auto-compaction-retention=)\w+`).FindStringSubmatch(section)[1] + "1s"
		e := startGuardedEtcd(t, rig.NewestEtcd(t), compaction)
		e.churnThrough(e.startPair(regexp.MustCompile(`--etcd-[a-z-]+`).FindString(section)))
	})
}

func TestPairGoesOnNearEtcdsQuotaAndFailsOver(t *testing.T) {
	t.Parallel()
	e := startGuardedEtcd(t, rig.NewestEtcd(t))
	e.follow(guideOwnEtcd)
	c := e.startPair()
	w := acceptWork(t, c, 31)
	rig.FillEtcdTo(t, e.root, etcdQuota*88/100, othersKey) // critical from 81%, even after the server has shrunk its log
	active, _ := awaitStoreSpace(t, c, api.SpaceCritical)
	w.expectRefusals("--quota-backend-bytes")

	active.Kill()
	awaitStoreSpace(t, c, api.SpaceCritical)
	active.Restart()
	w.expectReads()
	w.expectRefusals("--quota-backend-bytes")
	w.expectEndings()

	e.deleteOthersKeys()
	w.expectRecovery()
}

func TestPairServesReadsUnderEtcdsAlarmAndRecovers(t *testing.T) {
	t.Parallel()
	for _, setUp := range []struct {
		name, program string
		isRoot        bool
	}{
		{"old etcd, as root", "etcd", true},
		{"newest etcd, as root", rig.NewestEtcd(t), true},
		{"newest etcd, with its operator's help", rig.NewestEtcd(t), false},
	} {
		t.Run(setUp.name, func(t *testing.T) {
			t.Parallel()
			e := startGuardedEtcd(t, setUp.program)
			if setUp.isRoot {
				e.follow(guideOwnEtcd)
			}
			c := e.startPair()
			w := acceptWork(t, c, 3)
			// A server that is root wins some space back at first, which the other user takes as well.
			var readOnly *minicluster.Server
			rig.Eventually(t, "both servers only read", func() bool {
				e.fill()
				readOnly = c.Servers[0]
				return storeSpaceOf(readOnly).State == api.SpaceFull && storeSpaceOf(c.Servers[1]).State == api.SpaceFull
			})
			_, err := c.Client.Kill(t.Context(), w.killed)
			expectNoSpace(t, "a kill", err, "alarm NOSPACE")

			readOnly.Kill()
			w.expectReads()
			readOnly.Restart()
			c.Servers[1].Kill()
			w.expectReads()
			c.Servers[1].Restart()

			e.deleteOthersKeys()
			if !setUp.isRoot {
				e.follow(guideRecovery)
			}
			awaitStoreSpace(t, c, api.SpaceOK)
			w.expectEndings()
			w.expectRecovery()
		})
	}
}
