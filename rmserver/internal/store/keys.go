package store

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// All records are stored as JSON in one flat, ordered key space. Numbers in keys have
// a fixed width, so that keys sort as ids do. Beside each prefix is what follows it.
const (
	keyStart     = "start"
	keyConf      = "conf"
	keyPolicy    = "policy"
	keyTotals    = "totals"
	keyMigration = "migration" // holds a migrationProgress

	prefixConfChange = "confchange/" // version; only release 0.1.0 wrote these
	prefixNode       = "node/"       // name
	prefixQueueWait  = "queuewait/"  // path
	prefixSchedule   = "schedule/"   // name
	prefixToken      = "token/"      // id
	prefixCredential = "credential/" //nolint:gosec // a key, which the id follows
	prefixUsedIDs    = "ids/"        // first application
	prefixLive       = "live/"       // application
	prefixDone       = "done/"       // application
	prefixSpec       = "spec/"       // application
	prefixContainer  = "container/"  // application/attempt/container
	prefixStaged     = "staged/"     // application/user/name

	prefixHistoryEntry   = "history/"        // user/number; holds a historyEntry
	prefixHistoryUser    = "historyuser/"    // user; holds a userHistory
	prefixHistoryContent = "historycontent/" // digest/user; holds how many of the user's entries refer to it

	// The history of format 2, which only the migration reads.
	keyEndedRange = "history"
	prefixEnded   = "ended/" // a number, in the order in which applications finished; holds an application's key

	prefixContent    = "content/"    // digest; holds a contentEntry
	prefixChunk      = "chunk/"      // digest/index; holds a piece of content that is not in a file
	prefixReferences = "references/" // the key of a record; holds the digests that it refers to
)

func appKey(id api.AppID) string { return fmt.Sprintf("%019d/%010d", id.Cluster, id.Seq) }

func containerPrefix(id api.AppID) string { return prefixContainer + appKey(id) + "/" }

func containerKey(id api.ContainerID) string {
	return fmt.Sprintf("%s%010d/%010d", containerPrefix(id.Attempt.App), id.Attempt.Seq, id.Seq)
}

func chunkKey(digest string, index int64) string {
	return fmt.Sprintf("%s%s/%010d", prefixChunk, digest, index)
}

func historyEntryKey(user string, n int64) string {
	return fmt.Sprintf("%s%s/%019d", prefixHistoryEntry, user, n)
}

func parseAppKey(key string) (api.AppID, error) {
	n, err := parseKey(key, 19, 10)
	return api.AppID{Cluster: n[0], Seq: int(n[1])}, err
}

// parseKey parses numbers of exactly the given widths, separated by slashes. Any other
// spelling is an error, because it would sort out of order or give two records one id.
// On an error it returns zeros, so the result can always be indexed.
func parseKey(key string, widths ...int) ([]int64, error) {
	numbers, parts := make([]int64, len(widths)), strings.Split(key, "/")
	for i, width := range widths {
		n, err := strconv.ParseUint(parts[min(i, len(parts)-1)], 10, 63)
		if err != nil || len(parts) != len(widths) || len(parts[i]) != width {
			return make([]int64, len(widths)), fmt.Errorf("the key %q is damaged", key)
		}
		numbers[i] = int64(n)
	}
	return numbers, nil
}
