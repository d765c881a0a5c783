package httpapi

import (
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// appFilter is the query of GET /apps.
type appFilter struct {
	states            []api.AppState
	statuses          []api.FinalStatus
	user, queue, name string
	types, tags       []string
	started, finished [2]int64 // inclusive
	limit             int

	words   []string // in lower case
	waiting bool
	before  api.AppID
}

var appStates = []api.AppState{
	api.AppNew, api.AppNewSaving, api.AppSubmitted, api.AppAccepted, api.AppRunning, api.AppFinished, api.AppFailed, api.AppKilled,
}

func parseAppFilter(r *http.Request) (*appFilter, error) {
	q := queryOf(r)
	span := func(name string) [2]int64 {
		begin, end := q.number(name+"Begin", 0, 0), q.number(name+"End", 0, math.MaxInt64)
		if begin > end {
			q.fail(name+"End", "%d is before %sBegin; swap them", end, name)
		}
		return [2]int64{begin, end}
	}
	f := &appFilter{
		states:   append(choices(q, "states", appStates...), choices(q, "state", appStates...)...),
		statuses: choices(q, "finalStatus", api.StatusUndefined, api.StatusSucceeded, api.StatusFailed, api.StatusKilled),
		user:     q.Get("user"), queue: q.Get("queue"), name: q.Get("name"),
		types: q.list("applicationTypes"), tags: q.list("applicationTags"),
		started: span("startedTime"), finished: span("finishedTime"),
		limit: int(min(q.number("limit", 1, math.MaxInt), math.MaxInt)),
		words: strings.Fields(strings.ToLower(q.Get("search"))), waiting: len(choices(q, "waiting", "true")) > 0,
	}
	const maxWords = 32
	if len(f.words) > maxWords {
		q.fail("search", "it has %d words; give at most %d", len(f.words), maxWords)
	}
	if text := q.Get("before"); text != "" {
		var err error
		if f.before, err = api.ParseAppID(text); err != nil {
			q.fail("before", "%v", err)
		}
	}
	if q.Get("finishedTimeEnd") != "" { // what has not finished has not finished before then
		f.finished[0] = max(f.finished[0], 1)
	}
	return f, q.err
}

func (f *appFilter) match(a *record.App) bool {
	_, leaf := api.SplitQueuePath(a.Queue)
	oneOf := func(wanted []string, have ...string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool {
			return slices.ContainsFunc(have, func(h string) bool { return strings.EqualFold(w, h) })
		})
	}
	return (len(f.states) == 0 || slices.Contains(f.states, cluster.State(a))) &&
		(len(f.statuses) == 0 || slices.Contains(f.statuses, finalStatus(a))) &&
		(f.user == "" || f.user == a.User) && (f.name == "" || f.name == a.Name) &&
		(f.queue == "" || f.queue == leaf || strings.HasPrefix(a.Queue+".", f.queue+".")) &&
		oneOf(f.types, a.Type) && oneOf(f.tags, a.Tags...) &&
		f.started[0] <= a.Submitted && a.Submitted <= f.started[1] &&
		f.finished[0] <= a.Finished && a.Finished <= f.finished[1] &&
		(f.before == api.AppID{} || a.ID.Compare(f.before) < 0) && (!f.waiting || a.WaitingSince != 0) && f.mentions(a)
}

// mentions reports whether each word of the search is a part of one of a's texts.
func (f *appFilter) mentions(a *record.App) bool {
	if len(f.words) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join(append([]string{a.ID.String(), a.User, a.Name, a.Type, a.Queue}, a.Tags...), " "))
	return !slices.ContainsFunc(f.words, func(word string) bool { return !strings.Contains(text, word) })
}

// onlyLive reports whether no finished application can match.
func (f *appFilter) onlyLive() bool {
	return f.waiting || len(f.states) > 0 && !slices.ContainsFunc(f.states, api.AppState.Ended)
}
