package queueconf

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestSearchTakesAPartialPath(t *testing.T) {
	index := mustParse(t, teams).index
	for text, want := range map[string]string{
		"root": "root", "root.etl": "root.etl", "ann": "root.etl.ann root.users.ann", "etl.ann": "root.etl.ann", "tl.ann": "",
		"nope": "",
	} {
		if got := strings.Join(index.Search(text), " "); got != want {
			t.Errorf("Search(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNameIsUniqueAmongTheQueuesThatAFilterKeeps(t *testing.T) {
	index := mustParse(t, "root.queues=etl; root.etl.queues=etl").index
	if q := index.Lookup("etl"); q != nil {
		t.Errorf("the name of two queues finds %s", q.Path)
	}
	if q := index.Filter((*Queue).IsLeaf).Lookup("etl"); q == nil || q.Path != "root.etl.etl" {
		t.Errorf("among the leaves it finds %v", q)
	}
}

func TestReportOfRootAloneSuggestsNothing(t *testing.T) {
	_, err := IndexReport(&api.Queue{Path: api.RootQueue}).Resolve("etl")
	wantError(t, err, api.CodeUnknownQueue, "queue", `there is no queue "etl"`)
}
