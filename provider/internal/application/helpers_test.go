package application_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// forgetEnded pushes an ended application out of a history that keeps one.
func forgetEnded(h *acctest.Harness, name string) {
	h.T.Helper()
	h.SubmitOutside("filler", "true")
	rmtest.Eventually(h.T, name+" is forgotten", func() bool { return len(h.AppsNamed(name)) == 0 })
}

// expectExpiryDiff checks that the plan changes the given attributes and
// expiry_time, between the ends of two lifetimes, and nothing else.
func expectExpiryDiff(h *acctest.Harness, address, name string, from, to time.Duration, edited ...string) plancheck.PlanCheck {
	return acctest.BeforeApply(func(req plancheck.CheckPlanRequest) {
		want := map[string]string{"expiry_time": h.ExpiryAfter(name, from) + " -> " + h.ExpiryAfter(name, to)}
		got := map[string]string{}
		for _, c := range req.Plan.ResourceChanges {
			if c.Address != address {
				continue
			}
			before, _ := c.Change.Before.(map[string]any)
			after, _ := c.Change.After.(map[string]any)
			for key := range before {
				if fmt.Sprint(before[key]) != fmt.Sprint(after[key]) {
					got[key] = fmt.Sprint(before[key], " -> ", after[key])
				}
			}
			if unknown := fmt.Sprint(c.Change.AfterUnknown); !c.Change.Actions.Update() || strings.Contains(unknown, "true") {
				h.T.Errorf("%s plans %v with the unknown values %s, want an update with none", address, c.Change.Actions, unknown)
			}
		}
		for _, key := range edited {
			want[key] = got[key]
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			h.T.Errorf("%s plans %v, want %v", address, got, want)
		}
	})
}

// unknownMasterBlock is a dynamic master block over an unknown value. The oldest Terraform gives such
// a block a type that no provider can answer with, because local_resources has optional attributes.
func unknownMasterBlock(t *testing.T, forEach string) string {
	if acctest.OnOldestCLI(t) {
		return ""
	}
	return "dynamic \"master\" {\nfor_each = " + forEach + "\ncontent {}\n}\n"
}

// deadlineOf returns the end of an application's lifetime, and the zero time if it has none.
func deadlineOf(app api.App) time.Time {
	deadline, _ := app.Timeouts.Of(api.Lifetime).Expiry()
	return deadline
}

// limitOf returns the length of one of an application's timeouts, and 0 if it has none.
func limitOf(app api.App, timeout api.TimeoutType) time.Duration {
	seconds := app.Timeouts.Of(timeout).TotalSeconds
	if seconds == nil {
		return 0
	}
	return time.Duration(*seconds * float64(time.Second))
}
