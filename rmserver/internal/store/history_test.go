package store

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestScanStartsBeforeTheGivenID(t *testing.T) {
	s := open(t, t.TempDir(), 100)
	id := func(seq int) api.AppID { return api.AppID{Cluster: 1767, Seq: seq} }
	batch := &record.Batch{}
	for _, seq := range []int{1, 2, 12345} {
		batch.Apps = append(batch.Apps, record.App{ID: id(seq), Finished: 1, Outcome: &record.Outcome{}})
	}
	commit(t, s, batch)
	for name, c := range map[string]struct {
		filter Filter
		want   []int
	}{
		"no filter":            {Filter{}, []int{12345, 2, 1}},
		"before a stored id":   {Filter{Before: id(2)}, []int{1}},
		"before an unknown id": {Filter{Before: id(99)}, []int{2, 1}},
	} {
		var got []int
		for app, err := range s.Scan(c.filter) {
			check(t, err)
			got = append(got, app.ID.Seq)
		}
		same(t, name, got, c.want)
	}
}
