package service

import (
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestFilterMatchesWordsValuesAndOutcomes(t *testing.T) {
	id := func(seq int) api.AppID { return api.AppID{Cluster: 1767, Seq: seq} }
	succeeded := &record.Outcome{State: "FINISHED", Status: "SUCCEEDED"}
	killed := &record.Outcome{State: "KILLED", Status: "KILLED", Diagnostics: "report"}
	apps := []record.App{
		{ID: id(1), User: "al", Name: "Daily Report", Queue: "root.etl", Finished: 1, Outcome: succeeded},
		{ID: id(2), User: "alice", Name: `<b>"Größe"</b>`, Type: "SPARK", Queue: "root.ml", Finished: 1, Outcome: killed},
		{ID: id(12345), User: "Ömer", Name: "user", Tags: []string{"red", "blue"}, Queue: "root.etl", Finished: 1, Outcome: succeeded},
	}
	for name, c := range map[string]struct {
		filter AppFilter
		want   []int
	}{
		"no filter":            {AppFilter{}, []int{1, 2, 12345}},
		"a word in any case":   {AppFilter{Search: "REPORT"}, []int{1}},
		"every word":           {AppFilter{Search: "etl blue"}, []int{12345}},
		"a type":               {AppFilter{Search: "spark"}, []int{2}},
		"punctuation":          {AppFilter{Search: `<b>"grÖße"</b>`}, []int{2}},
		"letters beyond ASCII": {AppFilter{Search: "ömer"}, []int{12345}},
		"an id":                {AppFilter{Search: "application_1767_0002"}, []int{2}},
		"the end of a long id": {AppFilter{Search: "_12345"}, []int{12345}},
		"a whole user name":    {AppFilter{Users: []string{"al"}}, []int{1}},
		"any of the states":    {AppFilter{States: []api.AppState{api.AppFailed, api.AppKilled}}, []int{2}},
		"a status and a word":  {AppFilter{Statuses: []api.FinalStatus{api.StatusSucceeded}, Search: "al"}, []int{1}},
	} {
		matcher, err := newAppMatcher(c.filter)
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for _, app := range apps {
			if matcher.matches(&app) {
				got = append(got, app.ID.Seq)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
