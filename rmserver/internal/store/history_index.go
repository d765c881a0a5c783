package store

import (
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// The history is indexed by user, in the order in which the ends were stored, so that it can be pruned fairly.
// An end that was reported late is therefore kept as long as any other.

// userHistory sums up one user's finished applications. There is none for a user who has none.
type userHistory struct {
	user string
	// First and Next are the half-open range of the numbers of the user's entries.
	First int64 `json:"first"`
	Next  int64 `json:"next"`
	// Bytes counts the records, and each piece of content once.
	Bytes int64 `json:"bytes"`
	// Latest is the latest end among the entries.
	Latest int64 `json:"latest"`
}

func (u *userHistory) apps() int64 { return u.Next - u.First }

// historyEntry is one finished application.
type historyEntry struct {
	App         string           `json:"app"` // its key
	RecordBytes int64            `json:"recordBytes"`
	Contents    []record.Content `json:"contents,omitempty"`
}

// recordOverhead is about what a record takes besides its value.
const recordOverhead = 64

// measureEntry returns the entry of the finished application under a key. Its containers must have been flushed.
func (t table) measureEntry(key string) (historyEntry, error) {
	entry := historyEntry{App: key}
	entry.RecordBytes = int64(len(t.value(prefixDone+key)) + len(t.value(prefixSpec+key)) + 3*recordOverhead)
	for _, value := range t.flushed(prefixContainer + key + "/") {
		entry.RecordBytes += int64(len(value) + recordOverhead)
	}
	if t.value(prefixReferences+prefixSpec+key) == nil { // most specs need not be decoded
		return entry, nil
	}
	var spec *record.Spec
	err := t.get(prefixSpec+key, &spec)
	entry.Contents = spec.Contents()
	return entry, err
}

// addToHistory appends an entry to a user's history.
func (t table) addToHistory(u *userHistory, entry historyEntry, finished int64) error {
	if err := errors.Join(t.put(historyEntryKey(u.user, u.Next), entry), t.countContents(u, entry.Contents, 1)); err != nil {
		return err
	}
	u.Next++
	u.Bytes += entry.RecordBytes
	u.Latest = max(u.Latest, finished)
	return t.saveUserHistory(u)
}

// pruneOldest deletes every record of a user's oldest finished application, and returns how many containers that had.
// If it has more than maxContainers, only that many are deleted, and the rest is left for a later call.
func (t table) pruneOldest(u *userHistory, maxContainers int) (containers int, err error) {
	var entry historyEntry
	entryKey := historyEntryKey(u.user, u.First)
	if err := t.get(entryKey, &entry); err != nil {
		return 0, err
	}
	var errs []error
	var freed int64
	for key, value := range t.flushed(prefixContainer + entry.App + "/") {
		if containers == maxContainers {
			freed = min(freed, entry.RecordBytes) // an entry from format 2 has none
			entry.RecordBytes -= freed
			u.Bytes -= freed
			return containers, errors.Join(errors.Join(errs...), t.put(entryKey, entry), t.saveUserHistory(u))
		}
		errs = append(errs, t.delete(string(key)))
		freed += int64(len(value) + recordOverhead)
		containers++
	}
	u.First++
	u.Bytes -= entry.RecordBytes
	errs = append(errs, t.delete(entryKey), t.delete(prefixDone+entry.App), t.delete(prefixSpec+entry.App))
	errs = append(errs, t.countContents(u, entry.Contents, -1))
	return containers, errors.Join(errors.Join(errs...), t.saveUserHistory(u))
}

// countContents notes that one more of a user's entries refers to each piece of content or, with a sign of -1, one fewer.
func (t table) countContents(u *userHistory, contents []record.Content, sign int64) error {
	for _, content := range contents {
		key := prefixHistoryContent + content.Digest + "/" + u.user
		var before int64
		err := t.get(key, &before)
		if err != nil {
			return err
		}
		if before == 0 || before+sign == 0 {
			u.Bytes += sign * content.Size
		}
		if before+sign == 0 {
			err = t.delete(key)
		} else {
			err = t.put(key, before+sign)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t table) saveUserHistory(u *userHistory) error {
	if u.apps() == 0 {
		return t.delete(prefixHistoryUser + u.user)
	}
	return t.put(prefixHistoryUser+u.user, u)
}
