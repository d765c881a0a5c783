package service

import (
	"context"
	"iter"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// Apps returns the live and finished applications that match, newest first. They are
// read as the caller iterates, so a long history is never all in memory. An error ends the sequence.
func (s *Service) Apps(ctx context.Context, caller *auth.Caller, filter AppFilter) (iter.Seq2[App, error], error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	matcher, err := newAppMatcher(filter)
	if err != nil {
		return nil, err
	}
	return func(yield func(App, error) bool) {
		count := 0
		err := s.eachApp(ctx, matcher, func(app appSnapshot) bool {
			count++
			return yield(s.withPageLink(caller, appReport(&app)), nil) && count < matcher.Limit
		})
		if err != nil {
			yield(App{}, err)
		}
	}, nil
}

// AppCount is the number of applications of one type in one state.
type AppCount struct {
	State api.AppState
	Type  string // in lower case, or * for all
	Count int
}

// AppStatistics counts the applications that match, whatever the filter's limit. It counts
// by state, and also by type if the filter names any.
func (s *Service) AppStatistics(ctx context.Context, caller *auth.Caller, filter AppFilter) ([]AppCount, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	filter.Limit = 0
	matcher, err := newAppMatcher(filter)
	if err != nil {
		return nil, err
	}
	const allTypes = "*"
	type group struct {
		state   api.AppState
		appType string
	}
	counts := map[group]int{}
	err = s.eachApp(ctx, matcher, func(app appSnapshot) bool {
		g := group{cluster.State(&app.App), allTypes}
		if len(filter.Types) > 0 {
			g.appType = strings.ToLower(app.Type)
		}
		counts[g]++
		return true
	})
	if err != nil {
		return nil, err
	}

	states, types := matcher.States, filter.Types
	if len(states) == 0 {
		states = AppStates
	}
	if len(types) == 0 {
		types = []string{allTypes}
	}
	var statistics []AppCount
	for _, state := range states {
		for _, appType := range types {
			appType = strings.ToLower(appType)
			statistics = append(statistics, AppCount{State: state, Type: appType, Count: counts[group{state, appType}]})
		}
	}
	return statistics, nil
}

// eachApp merges the live applications with the history, and calls visit for those that match,
// newest first, until it returns false. It reads both a page at a time, so that neither
// the memory nor the time for which it keeps other readers waiting grows with their number.
func (s *Service) eachApp(ctx context.Context, matcher *appMatcher, visit func(appSnapshot) bool) error {
	for before := matcher.Before; ctx.Err() == nil; {
		page := livePage{before: before}
		s.manager.Read(func(c *cluster.Cluster, now int64) {
			page.now = now
			page.apps, page.next = c.Apps(now, before, matcher.matches, matcher.Limit)
		})
		more, err := s.mergeWithHistory(ctx, page, matcher, visit)
		if !more || page.next == (api.AppID{}) {
			return err
		}
		before = page.next
	}
	return flowcontrol.ErrInterrupted
}

// livePage has the matching live applications whose ids are below before, down to and including next.
type livePage struct {
	apps         []cluster.AppView
	before, next api.AppID // the zero id for no bound
	now          int64
}

// mergeWithHistory visits a page and the finished applications in its range of ids. It reads
// those after the page was read, so one that finishes meanwhile is not missed.
func (s *Service) mergeWithHistory(
	ctx context.Context, page livePage, matcher *appMatcher, visit func(appSnapshot) bool,
) (more bool, err error) {
	live := page.apps
	history := s.store.Scan(store.Filter{Before: page.before})
	if matcher.matchesOnlyLive() {
		history = func(func(*record.App, error) bool) {}
	}
	for finished, err := range history {
		if err != nil {
			return false, err
		}
		if ctx.Err() != nil {
			return false, flowcontrol.ErrInterrupted
		}
		if finished.ID.Compare(page.next) < 0 {
			break
		}
		for ; len(live) > 0 && live[0].ID.Compare(finished.ID) >= 0; live = live[1:] {
			// One that is in both has finished since the live ones were read.
			if live[0].ID != finished.ID && !visit(appSnapshot{live[0], page.now}) {
				return false, nil
			}
		}
		if matcher.matches(finished) && !visit(appSnapshot{cluster.AppView{App: *finished}, page.now}) {
			return false, nil
		}
	}
	for _, view := range live {
		if !visit(appSnapshot{view, page.now}) {
			return false, nil
		}
	}
	return true, nil
}
