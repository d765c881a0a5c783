package api_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var aclCases = []struct {
	text, written string
	want          api.ACL
}{
	{"*", "*", api.ACL{Everyone: true}},
	{"* ", "*", api.ACL{Everyone: true}},
	{" *", "*", api.ACL{Everyone: true}},
	{"ana *", "*", api.ACL{Everyone: true}},
	{"* etl", "*", api.ACL{Everyone: true}},
	{"", " ", api.ACL{}},
	{" ", " ", api.ACL{}},
	{" , ", " ", api.ACL{}},
	{"etl", "etl", api.ACL{Users: []string{"etl"}}},
	{" etl", " etl", api.ACL{Groups: []string{"etl"}}},
	{"ana,,bruno,ana ", "ana,bruno", api.ACL{Users: []string{"ana", "bruno"}}},
	{"ana, bruno", "ana bruno", api.ACL{Users: []string{"ana"}, Groups: []string{"bruno"}}},
	{"ana  etl , domain users\nops", "ana etl,domain users,ops",
		api.ACL{Users: []string{"ana"}, Groups: []string{"etl", "domain users", "ops"}}},
	{"ana,*", "ana,*", api.ACL{Users: []string{"ana", "*"}}},
	{"*,", "*,", api.ACL{Users: []string{"*"}}},
}

func TestSpacesCarryMeaningInAnACL(t *testing.T) {
	for _, c := range aclCases {
		if got := api.ParseACL(c.text); !reflect.DeepEqual(got, c.want) || got.String() != c.written {
			t.Errorf("%q: got %#v, written %q; want %#v, written %q", c.text, got, got, c.want, c.written)
		}
	}
}

func TestACLKeepsUsersAndGroupsApart(t *testing.T) {
	acl := api.ParseACL("ana etl")
	if !acl.Allows("ana", nil) || !acl.Allows("bruno", []string{"ops", "etl"}) ||
		acl.Allows("etl", []string{"ana"}) || acl.Allows("Ana", nil) {
		t.Errorf("%q admits the wrong users", acl)
	}
}

func FuzzParseACL(f *testing.F) {
	for _, c := range aclCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		acl := api.ParseACL(text)
		if written := acl.String(); written == "" || !reflect.DeepEqual(api.ParseACL(written), acl) {
			t.Errorf("%q is %#v, but is written as %q", text, acl, written)
		}
		if other := text + "x"; acl.Allows(other, []string{other}) != acl.Everyone || acl.Everyone && !strings.Contains(text, "*") {
			t.Errorf("%q admits somebody whom it does not name", text)
		}
		for _, named := range []api.ACL{{Users: []string{text}}, {Groups: []string{text}}} {
			if named.Validate() == nil && !reflect.DeepEqual(api.ParseACL(named.String()), named) {
				t.Errorf("%#v is valid, but does not survive being written", named)
			}
		}
	})
}
