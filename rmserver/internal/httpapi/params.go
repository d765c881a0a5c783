package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func appID(r *http.Request) (api.AppID, error) {
	id, err := api.ParseAppID(r.PathValue("app"))
	if err != nil {
		return id, invalid("appid", "%v", err)
	}
	return id, nil
}

func attemptID(r *http.Request) (api.AttemptID, error) {
	app, err := appID(r)
	if err != nil {
		return api.AttemptID{}, err
	}
	id, err := api.ParseAttemptID(r.PathValue("attempt"))
	if err != nil {
		return id, invalid("appattemptid", "%v", err)
	}
	if id.App != app {
		return id, invalid("appattemptid", "%v is not an attempt of %v; name the same application in both", id, app)
	}
	return id, nil
}

func containerID(r *http.Request) (api.ContainerID, error) {
	id, err := api.ParseContainerID(r.PathValue("container"))
	if err != nil {
		return id, invalid("containerid", "%v", err)
	}
	return id, nil
}

// query reads query parameters and keeps the first error.
type query struct {
	url.Values
	err error
}

func parseQuery(r *http.Request) *query {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil { // a dropped filter would select too much
		err = invalid("query", "%v; percent-encode the values", err)
	}
	return &query{values, err}
}

func (q *query) fail(name, format string, args ...any) {
	if q.err == nil {
		q.err = invalid(name, format, args...)
	}
}

// first returns the value of the first of several names for one parameter.
func (q *query) first(names ...string) string {
	for _, name := range names {
		if value := q.Get(name); value != "" {
			return value
		}
	}
	return ""
}

// number returns 0 for a parameter that is absent.
func (q *query) number(name string, least int64) int64 {
	text := q.Get(name)
	if text == "" {
		return 0
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		q.fail(name, "%q is not a whole number", text)
	} else if n < least {
		q.fail(name, "%d is too small; give at least %d", n, least)
	}
	return n
}

// appID returns the application that the first of several parameters names, or the zero id.
func (q *query) appID(names ...string) api.AppID {
	text := q.first(names...)
	if text == "" {
		return api.AppID{}
	}
	id, err := api.ParseAppID(text)
	if err != nil {
		q.fail(names[0], "%v", err)
	}
	return id
}

// list splits a parameter that may be repeated and may hold commas.
func (q *query) list(name string) (items []string) {
	for _, value := range q.Values[name] {
		for item := range strings.SplitSeq(value, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// choices reads a list of constants in any letter case.
func choices[T ~string](q *query, name string, known ...T) (chosen []T) {
	for _, item := range q.list(name) {
		if i := slices.IndexFunc(known, func(k T) bool { return strings.EqualFold(string(k), item) }); i >= 0 {
			chosen = append(chosen, known[i])
		} else {
			q.fail(name, "%q is not one of %v", item, known)
		}
	}
	return chosen
}
