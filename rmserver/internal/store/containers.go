package store

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// maxPageBytes ends a page of a scan, since users decide how many records there are and how large.
const maxPageBytes = 1 << 20

// Containers yields every container of an attempt, oldest first. It reads a page at a time
// and holds no transaction while the loop's body runs. An error ends it.
func (s *Store) Containers(id api.AttemptID) iter.Seq2[*record.Container, error] {
	return func(yield func(*record.Container, error) bool) {
		for from := (api.ContainerID{Attempt: id}); ; {
			page, more, err := s.containerPage(from)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, ctr := range page {
				if !yield(ctr, nil) {
					return
				}
				from.Seq = ctr.ID.Seq + 1
			}
			if !more {
				return
			}
		}
	}
}

// containerPage returns containers of one attempt, starting at the given id.
func (s *Store) containerPage(from api.ContainerID) (page []*record.Container, more bool, err error) {
	prefix := fmt.Appendf(nil, "%s%010d/", containerPrefix(from.Attempt.App), from.Attempt.Seq)
	err = s.view(func(t table) error {
		cursor, size := t.b.Cursor(), 0
		for key, data := cursor.Seek([]byte(containerKey(from))); bytes.HasPrefix(key, prefix); key, data = cursor.Next() {
			if size >= maxPageBytes {
				more = true
				return nil
			}
			size += len(key) + len(data)
			seq, err := parseKey(string(key[len(prefix):]), 10)
			if err != nil {
				return fmt.Errorf("reading the containers of %v: %w", from.Attempt, err)
			}
			ctr := &record.Container{ID: api.ContainerID{Attempt: from.Attempt, Seq: int(seq[0])}}
			if err := decode(key, data, ctr); err != nil {
				return err
			}
			page = append(page, ctr)
		}
		return nil
	})
	return page, more, err
}
