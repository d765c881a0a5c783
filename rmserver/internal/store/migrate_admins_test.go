package store

import (
	"fmt"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestMigrationWorksOutWhatAdministratorsSubmitted(t *testing.T) {
	const admin, user, undecided = "an administrator's", "a user's", "left to the server"
	lines := []string{
		`token/1 {"user":"ops","admin":true,"created":1}`,
		`token/2 {"user":"ana","created":1,"createdBy":"root"}`,
		`token/3 {"user":"both","admin":true,"created":1}`,
		`token/4 {"user":"both","created":1}`,
		`token/5 {"user":"promoted","created":1,"revoked":500000}`,
		`token/6 {"user":"promoted","admin":true,"created":500000}`,
		`token/7 {"user":"demoted","admin":true,"created":1,"expiry":500000}`,
		`schedule/exempt {"spec":{"user":"both"}}`,
		`schedule/checked {"spec":{"user":"ops"},"underAcls":true}`,
		`schedule/simple {"spec":{"user":"dr.who"},"underAcls":true}`,
	}
	want := map[string]string{"exempt": admin, "checked": user, "simple": undecided}
	for i, app := range []struct {
		user, schedule string
		submitted      int64
		want           string
	}{
		{"ops", "", 100, admin},
		{"ana", "", 100, user},
		{"both", "", 100, user},
		{"promoted", "", 100, user},
		{"promoted", "", 900_000, admin},
		{"demoted", "", 100, admin},
		{"demoted", "", 900_000, undecided},
		{"root", "", 100, undecided},
		{"both", "exempt", 100, admin},
		{"ops", "checked", 100, user},
		{"ana", "exempt", 100, user},
		{"promoted", "deleted", 900_000, user},
	} {
		key, name := appKey(api.AppID{Cluster: 1, Seq: i + 1}), fmt.Sprint(app)
		lines = append(lines,
			fmt.Sprintf(`%s%s {"user":%q,"submitted":%d}`, prefixLive, key, app.user, app.submitted),
			fmt.Sprintf(`%s%s {"user":%q,"name":%q,"schedule":%q}`, prefixSpec, key, app.user, name, app.schedule))
		want[name] = app.want
	}

	whose := func(spec *record.Spec) string {
		switch {
		case spec.WithoutUserToken:
			return undecided
		case spec.Admin:
			return admin
		}
		return user
	}
	stored, err := open(t, format2Directory(t, lines...), 10).Load()
	check(t, err)
	got := map[string]string{}
	for _, spec := range stored.Specs {
		got[spec.Name] = whose(spec)
	}
	for _, s := range stored.Schedules {
		got[s.Name] = whose(s.Spec)
	}
	same(t, "the applications and schedules", got, want)
}
