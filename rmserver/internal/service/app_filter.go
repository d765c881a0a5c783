package service

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// AppStates are the states that an [App] can have on Hadoop, in order.
var AppStates = []api.AppState{
	api.AppNew, api.AppNewSaving, api.AppSubmitted, api.AppAccepted, api.AppRunning, api.AppFinished, api.AppFailed, api.AppKilled,
}

// AppFilter selects applications. A field with its zero value selects all, and a list
// selects those that match any of its items.
type AppFilter struct {
	States      []api.AppState
	Statuses    []api.FinalStatus
	Name        string
	Users       []string
	Queues      []string // each a path, which includes the queues below it, or a leaf's name
	Types, Tags []string // in any letter case
	Started     TimeRange
	// Finished leaves out live applications if it has a Begin or an End.
	Finished TimeRange
	// Search holds words. Each must occur, in any letter case, in the id, user, name, type, queue or a tag.
	Search string
	// Waiting selects those that have a container pending.
	Waiting bool
	// Before leaves out this id and the later ones.
	Before api.AppID
	Limit  int
}

// TimeRange is inclusive, in milliseconds since the epoch.
type TimeRange struct {
	Begin int64
	End   *int64 // nil for no end
}

func (r TimeRange) contains(timestamp int64) bool {
	return r.Begin <= timestamp && (r.End == nil || timestamp <= *r.End)
}

func (r TimeRange) validate(name string) error {
	if r.End != nil && r.Begin > *r.End {
		return invalid(name+"End", "%d is before %sBegin; swap them", *r.End, name)
	}
	return nil
}

// appMatcher is a valid filter, with its defaults, prepared for many applications.
type appMatcher struct {
	AppFilter
	words       []string // of Search, in lower case
	types, tags foldedSet
}

func newAppMatcher(filter AppFilter) (*appMatcher, error) {
	if err := cmp.Or(filter.Started.validate("startedTime"), filter.Finished.validate("finishedTime")); err != nil {
		return nil, err
	}
	m := &appMatcher{AppFilter: filter, words: strings.Fields(strings.ToLower(filter.Search))}
	const maxWords = 32
	if len(m.words) > maxWords {
		return nil, invalid("search", "it has %d words; give at most %d", len(m.words), maxWords)
	}
	// A filter is applied to every application, so its own size must not add to the cost.
	const maxItems = 1000
	switch {
	case len(m.Types) > maxItems: // statistics have a row for each, in each state
		return nil, invalid("applicationTypes", "there are %d; give at most %d", len(m.Types), maxItems)
	case len(m.Users)+len(m.Queues) > maxItems:
		return nil, invalid("", "there are %d users and queues; give at most %d", len(m.Users)+len(m.Queues), maxItems)
	}
	m.States, m.Statuses = withoutRepeats(m.States), withoutRepeats(m.Statuses)
	m.types, m.tags = newFoldedSet(m.Types), newFoldedSet(m.Tags)
	m.Limit = positiveOr(m.Limit, math.MaxInt)
	if m.Finished.End != nil {
		m.Finished.Begin = max(m.Finished.Begin, 1) // a live application's finish time is 0
	}
	return m, nil
}

func (m *appMatcher) matches(app *record.App) bool {
	return (len(m.States) == 0 || slices.Contains(m.States, cluster.State(app))) &&
		(len(m.Statuses) == 0 || slices.Contains(m.Statuses, finalStatus(app))) &&
		(len(m.Users) == 0 || slices.Contains(m.Users, app.User)) &&
		(m.Name == "" || m.Name == app.Name) &&
		(len(m.Queues) == 0 || slices.ContainsFunc(m.Queues, func(queue string) bool { return inQueue(app.Queue, queue) })) &&
		(len(m.Types) == 0 || m.types.has(app.Type)) &&
		(len(m.Tags) == 0 || slices.ContainsFunc(app.Tags, m.tags.has)) &&
		m.Started.contains(app.Submitted) &&
		m.Finished.contains(app.Finished) &&
		(m.Before == api.AppID{} || app.ID.Compare(m.Before) < 0) &&
		(!m.Waiting || app.WaitingSince != 0) &&
		(len(m.words) == 0 || hasAllWords(app, m.words))
}

// matchesOnlyLive reports whether no finished application can match.
func (m *appMatcher) matchesOnlyLive() bool {
	return m.Waiting || len(m.States) > 0 && !slices.ContainsFunc(m.States, api.AppState.Ended)
}

// inQueue reports whether path is the leaf with the given name, or lies at or below the given path.
func inQueue(path, nameOrPath string) bool {
	_, leaf := api.SplitQueuePath(path)
	return nameOrPath == leaf || nameOrPath == path || strings.HasPrefix(path, nameOrPath) && path[len(nameOrPath)] == '.'
}

// foldedSet is a set of strings in any letter case.
type foldedSet map[string]bool

func newFoldedSet(items []string) foldedSet {
	set := foldedSet{}
	for _, item := range items {
		set[strings.ToLower(item)] = true
	}
	return set
}

func (s foldedSet) has(item string) bool { return s[strings.ToLower(item)] }

// withoutRepeats is for a list of a few distinct constants, and keeps their order.
func withoutRepeats[T comparable](items []T) (distinct []T) {
	for _, item := range items {
		if !slices.Contains(distinct, item) {
			distinct = append(distinct, item)
		}
	}
	return distinct
}

func hasAllWords(app *record.App, words []string) bool {
	fields := append([]string{app.ID.String(), app.User, app.Name, app.Type, app.Queue}, app.Tags...)
	text := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
