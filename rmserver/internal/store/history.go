package store

import (
	"bytes"
	"iter"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Filter selects a range of the history by its keys. The zero value selects all of it.
type Filter struct {
	// Before leaves out this id and the later ones.
	Before api.AppID
}

// Pages start small, for the caller who wants only the newest few, and then double.
const (
	firstPageSize = 16
	maxPageSize   = 512
)

// Scan yields the finished applications, newest id first. It reads a page at a time
// and holds no transaction while the loop's body runs. An error ends it.
func (s *Store) Scan(filter Filter) iter.Seq2[*record.App, error] {
	return func(yield func(*record.App, error) bool) {
		before := prefixDone + "~"
		if filter.Before != (api.AppID{}) {
			before = prefixDone + appKey(filter.Before)
		}
		for size := firstPageSize; ; size = min(2*size, maxPageSize) {
			page, more, err := s.historyPage(before, size)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, app := range page {
				if !yield(app, nil) {
					return
				}
			}
			if !more {
				return
			}
			before = prefixDone + appKey(page[len(page)-1].ID)
		}
	}
}

// historyPage returns up to size applications whose keys sort before the given one, newest first.
func (s *Store) historyPage(before string, size int) (page []*record.App, more bool, err error) {
	pageBytes := 0
	err = s.view(func(t table) error {
		cursor := t.b.Cursor()
		cursor.Seek([]byte(before)) // always finds a key, since keyStart sorts after the whole history
		for key, data := cursor.Prev(); bytes.HasPrefix(key, []byte(prefixDone)); key, data = cursor.Prev() {
			if len(page) == size || pageBytes >= maxPageBytes {
				more = true
				return nil
			}
			pageBytes += len(data)
			id, err := parseAppKey(string(key[len(prefixDone):]))
			if err != nil {
				return err
			}
			app := &record.App{ID: id}
			if err := decode(key, data, app); err != nil {
				return err
			}
			page = append(page, app)
		}
		return nil
	})
	return page, more, err
}
