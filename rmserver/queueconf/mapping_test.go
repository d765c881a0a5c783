package queueconf

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const teams = `
	root.queues=default,etl,users,ops
	root.etl.queues=day,ann
	root.users.queues=ann,bob,c_dot_d
`

func TestResolve(t *testing.T) {
	c := mustParse(t, teams)
	for name, want := range map[string]string{
		"root": "root", "etl": "root.etl", "day": "root.etl.day", "root.users.ann": "root.users.ann",
	} {
		if q, err := c.Resolve(name); err != nil || q.Path != want {
			t.Errorf("Resolve(%q) = %v, %v", name, q, err)
		}
	}
	for name, fragment := range map[string]string{
		"ann":          "root.etl.ann, root.users.ann",
		"dya":          "nearest is root.etl.day",
		"ETL":          "nearest is root.etl",
		"users.bob":    "nearest is root.users.bob",
		"root.etl.dey": "nearest is root.etl.day",
		"":             "no queue",
	} {
		_, err := c.Resolve(name)
		wantError(t, err, api.CodeUnknownQueue, "queue", fragment)
	}
}

func TestPlace(t *testing.T) {
	const override = "; queue-mappings-override.enable=true"
	for _, c := range []struct {
		mappings, user, groups, requested string
		want                              string // a path, or part of the error
	}{
		{"", "ann", "", "", "root.default"},
		{"", "ann", "", "day", "root.etl.day"},
		{"", "ann", "", "etl", "is a parent"},
		{"", "ann", "", "nope", "no queue"},
		{"; root.etl.queues=default", "ann", "", "default", "root.default"},
		{"; root.queues=etl; root.etl.queues=default", "ann", "", "", "root.etl.default"},
		{"; root.queues=ops", "ann", "", "", "choose one of root.ops"},
		{"; root.default.queues=x", "ann", "", "", "choose one of root.default.x"},

		{"u:ann:ops", "ann", "", "", "root.ops"},
		{"u:ann:ops", "ann", "", "default", "root.ops"},
		{"u:ann:ops", "ann", "", "root.default", "root.default"},
		{"u:ann:ops", "ann", "", "day", "root.etl.day"},
		{"u:ann:ops", "bob", "ann", "", "root.default"},
		{"u:ann:ops" + override, "ann", "", "nope", "root.ops"},
		{"u:ann:ops" + override, "bob", "", "day", "root.etl.day"},
		{"u:ann:gone, U : ann : root.ops ,u:ann:day", "ann", "", "", "root.ops"},
		{"u:a.b:ops", "a.b", "", "", "root.ops"},
		{"g:dev:day", "ann", "staff dev", "", "root.etl.day"},
		{"g:dev:day", "dev", "staff", "", "root.default"},

		{"u:%user:%user", "bob", "", "", "root.users.bob"},
		{"u:%user:%user", "ann", "", "", "root.default"},      // ambiguous
		{"u:%user:%user", "root", "", "", "root.default"},     // a parent
		{"u:%user:%user", "root.ops", "", "", "root.default"}, // a name is never a path
		{"u:%user:%user", "c.d", "", "", "root.users.c_dot_d"},
		{"u:%user:%user", "%primary_group", "ops", "", "root.default"},
		{"u:%user:users.%user", "ann", "", "", "root.users.ann"},
		{"u:%user:root.etl.%user,u:%user:ops", "bob", "", "", "root.ops"},
		{"g:dev:etl.%user", "ann", "dev", "", "root.etl.ann"},
		{"u:%user:%primary_group", "ann", "ops day", "", "root.ops"},
		{"u:%user:%primary_group", "ann", "", "", "root.default"},
		{"u:%user:%secondary_group", "ann", "ops staff day", "", "root.etl.day"},
		{"u:%user:%primary_group.%user", "ann", "etl users", "", "root.etl.ann"},
		{"u:%user:%secondary_group.%user", "bob", "ops etl users", "", "root.users.bob"},
	} {
		t.Run(strings.Join([]string{c.mappings, c.user, c.requested}, " "), func(t *testing.T) {
			q, err := mustParse(t, teams+"queue-mappings="+c.mappings).Place(c.user, strings.Fields(c.groups), c.requested)
			if !strings.HasPrefix(c.want, "root.") {
				wantError(t, err, api.CodeUnknownQueue, "queue", c.want)
			} else if err != nil || q.Path != c.want {
				t.Errorf("got %+v, %v; want %s", q, err, c.want)
			}
		})
	}
}

func TestNeedsGroups(t *testing.T) {
	for mappings, want := range map[string]bool{
		"": false, "u:ann:ops,u:%user:%user": false,
		"u:ann:ops,g:dev:ops": true, "u:%user:%primary_group": true, "u:ann:users.%secondary_group": true,
	} {
		if got := mustParse(t, teams+"queue-mappings="+mappings).NeedsGroups(); got != want {
			t.Errorf("with %q: got %v", mappings, got)
		}
	}
}
