//go:build all

package rig

import (
	"strings"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// FillEtcdTo puts values under the keys that nextKey gives, until etcd's file has just reached a size and has no free pages.
//
// etcd's sizes leave out the writes of the last 100 ms, which on a fast disk are several MiB.
// So each round defragments, which makes the size exact, and then writes only half of what is missing.
func FillEtcdTo(tb testing.TB, root *clientv3.Client, bytes int64, nextKey func() string) {
	tb.Helper()
	value := strings.Repeat("x", 30_011)
	maintenance := clientv3.RetryMaintenanceClient(root, root.ActiveConnection())
	for {
		_, err := maintenance.Defragment(tb.Context(), &pb.DefragmentRequest{})
		must(tb, err)
		status, err := maintenance.Status(tb.Context(), &pb.StatusRequest{})
		must(tb, err)
		missing := bytes - status.DbSizeInUse
		if missing <= 0 {
			return
		}
		for range missing/2/int64(len(value)) + 1 {
			_, err := root.Put(tb.Context(), nextKey(), value)
			must(tb, err)
		}
	}
}
