// Package etcdlog keeps a log of opaque entries in etcd, and elects the one
// process that may append to it.
//
// These keys are stored under the log's prefix:
//
//	leader           the process that may write; deleted when its lease expires
//	head             which snapshot and entries make up the log
//	log/N/PART       entry N
//	snapshot/N/PART  the state after entries 1 to N
//
// An entry or a snapshot of any size is written in parts, and takes effect only once
// head refers to it. Head is updated in the same transaction as the last parts, so a
// write is atomic and no transaction comes near etcd's size limits. Every write is
// fenced: its transaction requires the leader key to be the one that its writer created.
//
// Each process keeps a [Replica]. Followers keep theirs current, so a failover takes
// the same time whatever the size of the state.
//
// The leader keeps the log within etcd's quota, and tells its owner when to write less: see [Term.Space].
package etcdlog

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// Replica is the state that the log describes. Entries must be idempotent, that
// is, hold values and not deltas: applying a run of them to a state that already has
// some of them must give the same result as applying each once. That lets a snapshot
// be taken without blocking the writer, and lets the next Apply repair one that failed halfway.
type Replica interface {
	// Clear empties the state.
	Clear() error
	// Apply reads a snapshot, or concatenated entries.
	Apply(r io.Reader) error
	// Dump writes a snapshot.
	Dump(w io.Writer) error
}

// Log is one process's connection to a log. It is not safe for concurrent use, and
// must not be used while one of its terms ([Term]) lasts.
type Log struct {
	cfg     Config
	client  *clientv3.Client
	prefix  string
	replica Replica
	log     *slog.Logger

	metricsTransport http.RoundTripper
	maintenance

	head    head  // as last read or written
	applied int64 // the replica has every entry up to this one; -1 if it must be cleared
}

// layout is the version of the keys and of head.
const layout = 1

// head is the zero value until the first entry is written.
type head struct {
	Layout int `json:"layout"`
	// ID distinguishes this log from one that has replaced it.
	ID       string `json:"id"`
	Snapshot int64  `json:"snapshot"` // 0 for none
	Last     int64  `json:"last"`

	// These decide when the next snapshot is due.
	SnapshotTime  int64 `json:"snapshotTime"`
	SnapshotBytes int64 `json:"snapshotBytes"`
	LogBytes      int64 `json:"logBytes"`

	revision int64 // of the key, and 0 if there is none
}

// bytes is the size of the log in etcd. The next snapshot is no larger.
func (h head) bytes() int64 { return h.SnapshotBytes + h.LogBytes }

const (
	keyLeader = "leader"
	keyHead   = "head"

	entries   series = "log/"
	snapshots series = "snapshot/"

	// partBytes is small because etcd needs adjacent pages for a few values together. With large
	// values its file grows to the quota while most of it is gaps.
	partBytes = 32 << 10
	// requestBytes is well below etcd's default limits of 1.5 MiB and 128 operations.
	requestBytes = 16 * partBytes
)

// series is a key prefix under which numbered entries or snapshots are stored in parts.
type series string

// from returns a key that sorts before every part of n, and after those of lower numbers.
func (s series) from(n int64) string { return fmt.Sprintf("%s%019d/", s, n) }

func (s series) end() string { return string(s) + "~" }

func (s series) part(n int64, part int, last bool) string {
	key := fmt.Sprintf("%s%06d", s.from(n), part)
	if last {
		key += ".last"
	}
	return key
}

func (l *Log) deleteRange(from, to string) clientv3.Op {
	return clientv3.OpDelete(l.prefix+from, clientv3.WithRange(l.prefix+to))
}

// Exists reports whether anything had been written when etcd was last read.
func (l *Log) Exists() bool { return l.head.revision != 0 }

// SetReplica replaces the replica, which the next campaign then fills from the start.
func (l *Log) SetReplica(replica Replica) { l.replica, l.applied = replica, -1 }

// Close ends the connection.
func (l *Log) Close() error { return l.client.Close() }

func now() int64 { return time.Now().UnixMilli() }
