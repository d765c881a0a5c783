package httpapi

import (
	"bufio"
	"encoding/json"
	"iter"
	"math"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// matches yields the live and the finished applications that match, newest first.
func (s *server) matches(f *appFilter) iter.Seq2[moment, error] {
	return func(yield func(moment, error) bool) {
		var live []cluster.AppView
		var now int64
		s.Manager.Read(func(c *cluster.Cluster, at int64) { live, now = c.Apps(at, f.match, f.limit), at })
		history := s.Store.Scan(store.Filter{Before: f.before})
		if f.onlyLive() {
			history = func(func(*record.App, error) bool) {}
		}
		for done, err := range history {
			if err != nil {
				yield(moment{}, err)
				return
			}
			for ; len(live) > 0 && live[0].ID.Compare(done.ID) >= 0; live = live[1:] {
				// One that is in both has finished since the live ones were read.
				if live[0].ID != done.ID && !yield(moment{live[0], now}, nil) {
					return
				}
			}
			if f.match(done) && !yield(moment{cluster.AppView{App: *done}, now}, nil) {
				return
			}
		}
		for _, v := range live {
			if !yield(moment{v, now}, nil) {
				return
			}
		}
	}
}

// listApps streams its reply, so that a long history is never all in memory.
func (s *server) listApps(r *http.Request) (any, error) {
	f, err := parseAppFilter(r)
	if err != nil {
		return nil, err
	}
	without, err := deselectionOf(r)
	return response(func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/json")
		out := bufio.NewWriter(w)
		encoder, count := json.NewEncoder(out), 0
		for m, err := range s.matches(f) {
			switch {
			case err != nil && count == 0:
				s.refuse(w, r, err)
				return
			case err != nil:
				s.Log.Error("listing applications failed", "error", err)
				return // the unclosed JSON tells the caller
			case count == 0:
				_, _ = out.WriteString(`{"apps":{"app":[`)
			default:
				_ = out.WriteByte(',')
			}
			if encoder.Encode(without.report(r, m)) != nil {
				return
			}
			if count++; count == f.limit {
				break
			}
		}
		if count == 0 {
			_, _ = out.WriteString(`{"apps":{}}` + "\n")
		} else {
			_, _ = out.WriteString("]}}\n")
		}
		_ = out.Flush()
	}), err
}

// appStatistics counts applications by state, and by type if any is asked for.
func (s *server) appStatistics(r *http.Request) (any, error) {
	f, err := parseAppFilter(r)
	if err != nil {
		return nil, err
	}
	f.limit = math.MaxInt
	type kind struct {
		state api.AppState
		typ   string
	}
	counts := map[kind]int{}
	for m, err := range s.matches(f) {
		if err != nil {
			return nil, err
		}
		k := kind{cluster.State(&m.App), "*"}
		if len(f.types) > 0 {
			k.typ = strings.ToLower(m.Type)
		}
		counts[k]++
	}
	states, types := f.states, f.types
	if len(states) == 0 {
		states = appStates
	}
	if len(types) == 0 {
		types = []string{"*"}
	}
	var items []object
	for _, state := range states {
		for _, typ := range types {
			typ = strings.ToLower(typ)
			items = append(items, object{"state": state, "type": typ, "count": counts[kind{state, typ}]})
		}
	}
	return object{"appStatInfo": object{"statItem": items}}, nil
}
