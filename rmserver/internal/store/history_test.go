package store

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// The sieve reads stored bytes, so this also fails if the fields of record.App change their order.
func TestSieveHoldsBackWhatCannotMatch(t *testing.T) {
	s := open(t, t.TempDir(), 100)
	id := func(seq int) api.AppID { return api.AppID{Cluster: 1767, Seq: seq} }
	good, bad := &record.Outcome{State: "FINISHED", Status: "SUCCEEDED"}, &record.Outcome{State: "KILLED", Status: "KILLED", Diagnostics: "report"}
	commit(t, s, &record.Batch{Apps: []record.App{
		{ID: id(1), User: "al", Name: "Daily Report", Queue: "root.etl", Finished: 1, Outcome: good},
		{ID: id(2), User: "alice", Name: `<b>"Größe",\,"size":</b>`, Type: "SPARK", Queue: "root.ml", Finished: 1, Outcome: bad},
		{ID: id(12345), User: "Ömer", Name: "user", Tags: []string{"red", "blue"}, Queue: "root.etl", Finished: 1, Outcome: good},
	}})
	words := func(w ...string) Sieve { return Sieve{Words: w} }
	for name, c := range map[string]struct {
		sieve Sieve
		want  []int
	}{
		"nothing":               {Sieve{}, []int{12345, 2, 1}},
		"before":                {Sieve{Before: id(2)}, []int{1}},
		"before one that went":  {Sieve{Before: id(99)}, []int{2, 1}},
		"a word in any case":    {words("REPORT"), []int{1}},
		"every word":            {words("etl", "blue"), []int{12345}},
		"a type":                {words("spark"), []int{2}},
		"a word like a key":     {words("user"), []int{12345}},
		"what JSON escapes":     {words(`<b>"grÖße",\,"size":</b>`), []int{2}},
		"letters beyond ASCII":  {words("ömer"), []int{12345}},
		"an id":                 {words("application_1767_0002"), []int{2}},
		"the end of a long id":  {words("_12345"), []int{12345}},
		"no padding of the key": {words("00000"), nil},
		"a whole value":         {Sieve{Values: []string{"al"}}, []int{1}},
		"a state":               {Sieve{States: []api.AppState{api.AppFailed, api.AppKilled}}, []int{2}},
		"a status and a word":   {Sieve{Statuses: []api.FinalStatus{api.StatusSucceeded}, Words: []string{"al"}}, []int{1}},
	} {
		var got []int
		for r, err := range s.Sift(c.sieve) {
			check(t, err)
			got = append(got, r.ID.Seq)
		}
		same(t, name, got, c.want)
	}
}
