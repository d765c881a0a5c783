package store

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestLargeRecordsAreReadInPagesOfBoundedSize(t *testing.T) {
	const count, perPage = 7, 3
	text := strings.Repeat("x", maxPageBytes/perPage+1)
	s := open(t, t.TempDir(), 10)
	b := apps(1, downFrom(count)...)
	for i := range b.Apps {
		b.Apps[i].Name = text
		b.Containers = append(b.Containers, record.Container{ID: containerID(1, 2, i+1), Diagnostics: text})
	}
	commit(t, s, b)

	finished, _, err := s.historyPage(prefixDone+"~", firstPageSize)
	check(t, err)
	same(t, "applications in a page", len(finished), perPage)
	same(t, "history", history(t, s), downFrom(count))

	containers, _, err := s.containerPage(containerID(1, 2, 0))
	check(t, err)
	same(t, "containers in a page", len(containers), perPage)
	var got []int
	for ctr, err := range s.Containers(containerID(1, 2, 0).Attempt) {
		check(t, err)
		got = append(got, ctr.ID.Seq)
	}
	same(t, "containers", got, []int{1, 2, 3, 4, 5, 6, 7})
}
