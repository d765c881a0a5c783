package httpapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestFiltersAndLimitSpanLiveAndFinishedApplications(t *testing.T) {
	s := start(t, rmtest.Options{})
	equal(t, "the empty list", s.get("/apps").body, `{"apps":{}}`+"\n")
	s.configure(adding("root.etl", "capacity=1w"), adding("root.etl.daily", "capacity=1w"), adding("root.etl2", "capacity=1w"))
	submit := func(user, name, queue, typ, command string, more option, tags ...string) string {
		previous := time.Now().UnixMilli()
		rig.Eventually(t, "the clock moves on, so that no two times are equal",
			func() bool { return time.Now().UnixMilli() != previous })
		return s.submitAs(user, command, more, func(sub *api.Submission) {
			sub.Name, sub.Queue, sub.Type, sub.Tags.Tag = name, queue, typ, tags
		})
	}
	small := memory(64)
	a := s.awaitEnd(submit("alice", "a", "default", "SHELL", "true", small, "red"), api.EndSucceeded)
	b := s.app(s.awaitRunning(submit("bob", "b", "daily", "SPARK", forever, small, "Red", "blue")))
	c := s.awaitEnd(submit("alice", "c", "etl2", "shell", "false", small), api.EndFailed)
	d := s.app(submit("bob", "d&=d", "daily", "", forever, unplaceable, "green"))
	s.kill(submit("alice", "e", "default", "", forever, unplaceable))

	for query, want := range map[string]string{
		"":                                "edcba",
		"limit=1":                         "e",
		"limit=4":                         "edcb",
		"limit=99":                        "edcba",
		"states=RUNNING":                  "b",
		"state=accepted":                  "d",
		"states=running,FINISHED":         "cba",
		"states=KILLED&states=ACCEPTED":   "ed",
		"states=NEW":                      "",
		"states=RUNNING,FINISHED&limit=2": "cb",
		"finalStatus=UNDEFINED":           "db",
		"finalStatus=FAILED":              "c",
		"finalStatus=succeeded":           "a",
		"user=alice":                      "eca",
		"user=bob&limit=1":                "d",
		"user=nobody":                     "",
		"name=d%26%3Dd":                   "d",
		"queue=default":                   "ea",
		"queue=root.etl":                  "db",
		"queue=daily":                     "db",
		"queue=root":                      "edcba",
		"queue=root.etl2":                 "c",
		"applicationTypes=Shell":          "ca",
		"applicationTypes=spark,shell":    "cba",
		"applicationTags=RED":             "ba",
		"applicationTags=blue,green":      "db",
		"applicationTags=red&user=bob":    "b",
		"waiting=true":                    "d",
		"waiting=true&user=alice":         "",
		"search=ALI":                      "eca",
		"search=red+alice":                "a",
		"search=spa":                      "b",
		"search=%26%3D":                   "d",
		"search=etl2":                     "c",
		"search=queue":                    "",
		"search=" + c.ID:                  "c",
		"search=" + d.ID:                  "d",
		"before=" + d.ID:                  "cba",
		"limit=1&before=" + c.ID:          "b",
		"search=bob&before=" + d.ID:       "b",

		fmt.Sprint("startedTimeBegin=", c.StartedTime):                                    "edc",
		fmt.Sprint("startedTimeBegin=", b.StartedTime, "&startedTimeEnd=", d.StartedTime): "dcb",
		fmt.Sprint("finishedTimeBegin=", c.FinishedTime):                                  "ec",
		fmt.Sprint("finishedTimeEnd=", a.FinishedTime):                                    "a",
	} {
		var names []byte
		for _, app := range decode[[]api.App](s.get("/apps?"+query), "apps.app") {
			names = append(names, app.Name[0])
		}
		equal(t, query, string(names), want)
	}

	s.do("GET", "/apps?before=42", nil).refused(400, api.CodeInvalid, "before", "not an application id")
	s.do("GET", "/apps?waiting=no", nil).refused(400, api.CodeInvalid, "waiting")
	s.do("GET", "/apps?search="+strings.Repeat("a+", 33), nil).refused(400, api.CodeInvalid, "search", "at most 32")

	s.get("/appstatistics?states=finished,running&applicationTypes=SHELL").has("appStatInfo.statItem", []map[string]any{
		{"state": "FINISHED", "type": "shell", "count": 2}, {"state": "RUNNING", "type": "shell", "count": 0},
	})
	s.get("/appstatistics").has("appStatInfo.statItem.3", map[string]any{"state": "ACCEPTED", "type": "*", "count": 1})
	s.get("/metrics").has("clusterMetrics.appsSubmitted", 5, "clusterMetrics.appsCompleted", 2, "clusterMetrics.appsKilled", 1,
		"clusterMetrics.appsRunning", 1, "clusterMetrics.appsPending", 1,
		"clusterMetrics.allocatedMB", 64, "clusterMetrics.availableMB", 8192-64)
}

func TestListShowsEachApplicationOnceWhileTheyFinish(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	var want []string
	for i := range 40 {
		want = append(want, s.submit("true", lifetime(0.5-float64(i%8)/20)))
	}
	slices.Reverse(want)
	rig.Eventually(t, "all have ended", func() bool {
		apps := decode[[]api.App](s.get("/apps"), "apps.app")
		var got []string
		for _, app := range apps {
			got = append(got, app.ID)
		}
		equal(t, "ids", got, want)
		return !slices.ContainsFunc(apps, func(app api.App) bool { return !app.State.Ended() })
	})
}

// A list reads the store, and the metrics a copy of the cluster.
func TestNoReplyIsBehindAListThatCameBeforeIt(t *testing.T) {
	s := start(t, rmtest.Options{})
	for range 40 {
		id := s.submit("true")
		rig.Eventually(t, id+" finishes", func() bool { return strings.Contains(s.get("/apps?states=FINISHED&limit=1").body, id) })
		s.get("/metrics").has("clusterMetrics.allocatedMB", 0)
	}
}
