package rig

import (
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Etcd is an etcd of one member, with its default limits.
type Etcd struct {
	*Process
	Address string
}

// StartEtcd runs the etcd on PATH, and returns when it takes connections. It serves
// TLS if the flags begin with --cert-file.
func StartEtcd(tb testing.TB, flags ...string) *Etcd {
	tb.Helper()
	return StartEtcdFrom(tb, "etcd", flags...)
}

// NewestEtcd returns the path of the etcd that .scripts/pinned-cli pins. The first call may have to build it.
func NewestEtcd(tb testing.TB) string {
	tb.Helper()
	top := filepath.Dir(strings.TrimSpace(Output(tb, "go", "env", "GOMOD")))
	pinned := exec.CommandContext(tb.Context(), "sh", ".scripts/pinned-cli", "etcd")
	pinned.Dir, pinned.Stderr = top, tb.Output()
	path, err := pinned.Output()
	must(tb, err)
	return strings.TrimSpace(string(path))
}

// StartEtcdFrom is [StartEtcd] for another program than the one on PATH.
func StartEtcdFrom(tb testing.TB, program string, flags ...string) *Etcd {
	tb.Helper()
	e, peer := &Etcd{Address: FreeAddress(tb)}, "http://"+FreeAddress(tb)
	url := "http://" + e.Address
	if len(flags) > 0 && flags[0] == "--cert-file" {
		url = "https://" + e.Address
	}
	e.Process = Start(tb, "etcd", append([]string{
		program, "--data-dir", tb.TempDir(), "--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer,
		"--election-timeout=500", "--heartbeat-interval=100", // a lone member starts sooner
	}, flags...)...)
	Eventually(tb, "etcd listens", func() bool {
		if _, exited := e.Exited(); exited {
			tb.Fatal("etcd did not start")
		}
		conn, err := net.Dial("tcp", e.Address)
		return err == nil && conn.Close() == nil
	})
	return e
}
