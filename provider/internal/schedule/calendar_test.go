package schedule

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestCalendarChecksAgreeWithTheServer(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	accepted := map[bool]int{}
	compare := func(expression, zone string, ours error) {
		s := api.Schedule{Name: "probe", Cron: expression, TimeZone: zone, Paused: true, Application: api.Submission{
			Launch: api.Launch{Commands: api.Commands{Command: "true"}}, Size: api.Size{MemoryMB: 256, VCores: 1},
		}}
		_, theirs := h.Client.PutSchedule(t.Context(), s)
		accepted[ours == nil]++
		if (ours == nil) != (theirs == nil) {
			t.Errorf("%q in %q: the provider says %v, and the server %v", expression, zone, ours, theirs)
		}
	}
	expressions := []string{
		"", " ", "* * * *", "* * * * * *", "0 0 0 1 1 * 2030", " 0\t0  * * * ", "0 0 29 2 *", "0 0 30 2 *", "0 0 30 2 MON",
		"0 0 31 4,6 *",
		"@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually", "@DAILY", "@reboot", "@every 5m", "@triggered",
		"TZ=UTC 0 0 * * *", "CRON_TZ=UTC 0 0 * * *",
	}
	for field := range 5 {
		for term := range strings.FieldsSeq("? 0 7 13 24 32 60 -1 1-5 5-1 1,3 */5 */0 */99 2/3 JAN mon L LW 1W 5L 1#2 H H/2 x") {
			fields := []string{"*", "*", "*", "*", "*"}
			fields[field] = term
			expressions = append(expressions, strings.Join(fields, " "))
		}
	}
	for _, expression := range expressions {
		compare(expression, "", validateCron(expression))
	}
	for _, zone := range []string{
		"UTC", "Europe/Berlin", "Australia/Lord_Howe", "Etc/GMT+5", "Local", "Berlin", "+01:00", " UTC", "../UTC",
	} {
		compare("@daily", zone, validateTimeZone(zone))
	}
	if accepted[true] < 20 || accepted[false] < 20 {
		t.Errorf("%d were accepted and %d refused, want many of each", accepted[true], accepted[false])
	}
}
