package rig

import (
	"net"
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
	e, peer := &Etcd{Address: FreeAddress(tb)}, "http://"+FreeAddress(tb)
	url := "http://" + e.Address
	if len(flags) > 0 && flags[0] == "--cert-file" {
		url = "https://" + e.Address
	}
	e.Process = Start(tb, "etcd", append([]string{
		"etcd", "--data-dir", tb.TempDir(), "--listen-client-urls", url, "--advertise-client-urls", url,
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
