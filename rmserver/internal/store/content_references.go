package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// referrer is a record that can refer to content.
type referrer interface{ Contents() []record.Content }

// holdsReferrer reports whether the record under a key is a [referrer].
func holdsReferrer(key string) bool {
	return slices.ContainsFunc([]string{prefixSpec, prefixSchedule, prefixContainer, prefixStaged},
		func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// trackReferences notes that the record under key becomes value, which is nil for a deletion. The table
// calls it for every write, so no writer can forget to. The digests are stored under a key of their own,
// which spares decoding the old record.
func (t table) trackReferences(key string, value any) error {
	if !holdsReferrer(key) {
		return nil
	}
	var before, after []string
	if err := t.get(prefixReferences+key, &before); err != nil {
		return err
	}
	if r, ok := value.(referrer); ok {
		for _, content := range r.Contents() {
			after = append(after, content.Digest)
		}
	}
	if slices.Equal(before, after) {
		return nil
	}
	for _, digest := range before {
		t.references[digest]--
	}
	for _, digest := range after {
		t.references[digest]++
	}
	if len(after) == 0 {
		return t.delete(prefixReferences + key)
	}
	return t.put(prefixReferences+key, after)
}

// settleReferences ends a transaction: it applies the changes in the number of references. Only their sum counts,
// so content survives a commit that deletes a schedule and adds its last run. It returns the files that it let go.
func (t table) settleReferences(c *contentStore) (released []blob.File, err error) {
	for _, digest := range slices.Sorted(maps.Keys(t.references)) {
		if t.references[digest] == 0 {
			continue
		}
		var entry contentEntry
		if err := t.get(prefixContent+digest, &entry); err != nil {
			return nil, err
		}
		isNew := entry.References == 0
		entry.References += t.references[digest]
		switch {
		case entry.References <= 0:
			err = errors.Join(t.delete(prefixContent+digest), t.deleteChunks(digest, entry))
			if entry.File != "" {
				released = append(released, entry.File)
			}
		case isNew:
			err = t.adopt(c.stagedCopy(digest), entry.References)
		default:
			err = t.put(prefixContent+digest, entry)
		}
		if err != nil {
			return nil, err
		}
	}
	return released, nil
}

// adopt makes staged content part of the store.
func (t table) adopt(staged *stagedContent, references int64) error {
	if staged == nil {
		return fmt.Errorf("a record refers to content that no upload holds: %w", ErrNoContent)
	}
	var index int64
	for chunk := range slices.Chunk(staged.data, chunkBytes) {
		if err := t.put(chunkKey(staged.Digest, index), chunk); err != nil {
			return err
		}
		index++
	}
	return t.put(prefixContent+staged.Digest, contentEntry{Size: staged.Size, References: references, File: staged.file})
}

func (t table) deleteChunks(digest string, entry contentEntry) error {
	for index := int64(0); entry.File == "" && index*chunkBytes < entry.Size; index++ {
		if err := t.delete(chunkKey(digest, index)); err != nil {
			return err
		}
	}
	return nil
}
