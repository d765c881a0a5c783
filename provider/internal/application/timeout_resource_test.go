package application_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestTimeoutHoldsTheDeadlineOfSomeoneElsesApplication(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	total := h.SubmitOutside("total", acctest.LongSleep)
	at := h.SubmitOutside("at", acctest.LongSleep)
	in := h.SubmitOutside("in", acctest.LongSleep)
	config := func(lifetime, expiresAt, expiresIn string) string {
		return acctest.TimeoutBlock("total", total, "lifetime", lifetime) +
			acctest.TimeoutBlock("at", at, "expires_at", expiresAt) + acctest.TimeoutBlock("in", in, "expires_in", expiresIn)
	}
	expiresAt := time.UnixMilli(h.OnlyApp("at").StartedTime).Add(3 * time.Hour)
	inZone := expiresAt.In(time.FixedZone("", 2*3600)).Format(time.RFC3339Nano)

	var notBefore time.Time
	var resolved time.Duration // the lifetime that expires_in came to
	resolves := func(expiresIn time.Duration) resource.TestCheckFunc {
		return acctest.AfterApply(func(*terraform.State) {
			app := h.OnlyApp("in")
			expiry, _ := app.Timeouts.Of(api.Lifetime).Expiry()
			if from := expiry.Add(-expiresIn); from.Before(notBefore) || from.After(time.Now()) {
				t.Errorf("expires_in counts from %v, want a moment of the apply, which came after %v", from, notBefore)
			}
			resolved = expiry.Sub(time.UnixMilli(app.StartedTime))
		})
	}
	holds := acctest.AfterApply(func(*terraform.State) {
		h.ExpectLifetime("total", 6*time.Hour)
		h.ExpectLifetime("at", 3*time.Hour)
		h.ExpectLifetime("in", resolved)
	})
	recordTime := acctest.BeforeApply(func(plancheck.CheckPlanRequest) { notBefore = time.Now().Truncate(time.Millisecond) })
	h.Run(
		resource.TestStep{
			Config:           config("6h", inZone, "1h"),
			ConfigPlanChecks: acctest.Planned(recordTime),
			Check:            resource.ComposeTestCheckFunc(resolves(time.Hour), holds),
		},
		resource.TestStep{ResourceName: "yarn_application_timeout.total", ImportState: true, ImportStateVerify: true},
		resource.TestStep{
			Config:           config("360m", api.FormatInstant(expiresAt), "60m"),
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectEmptyPlan()),
			Check:            holds,
		},
		resource.TestStep{
			PreConfig: func() {
				h.SetLifetimeOutside("total", 9*time.Hour)
				h.SetLifetimeOutside("in", 9*time.Hour)
				_, err := h.Client.SetTimeout(t.Context(), at, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.Unlimited})
				h.Must(err)
			},
			Config: config("6h", inZone, "1h"),
			ConfigPlanChecks: acctest.Planned(expectExpiryDiff(h, "yarn_application_timeout.total", "total", 9*time.Hour, 6*time.Hour,
				"lifetime")),
			Check: holds,
		},
		resource.TestStep{
			Config:           config("unlimited", inZone, "2h"),
			ConfigPlanChecks: acctest.Planned(recordTime),
			Check:            resolves(2 * time.Hour),
		},
	)
	h.ExpectNoDiagnostics()
	h.ExpectLifetime("total", 0)
	h.ExpectLifetime("at", 3*time.Hour) // the destroy has left it
	h.AwaitAppState("at", api.AppRunning)
}

func TestTimeoutOutlivesItsApplication(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 1})
	old, late := h.SubmitOutside("old", acctest.LongSleep), h.SubmitOutside("late", acctest.LongSleep)
	h.Run(
		resource.TestStep{
			Config: acctest.TimeoutBlock("old", old, "lifetime", "1ms") +
				acctest.ImportBlock("yarn_application_timeout.late", late) + acctest.TimeoutBlock("late", late, "expires_in", "1h"),
			ConfigPlanChecks: acctest.Planned(acctest.BeforeApply(func(plancheck.CheckPlanRequest) {
				h.ExpectDiagnostic("plan warning", "already passed", old)
			})),
			Check: acctest.AfterApply(func(*terraform.State) { h.ExpectEnd("old", api.EndLifetime) }),
		},
		resource.TestStep{ // one ends between plan and apply, which makes the server forget the other
			Config: acctest.TimeoutBlock("old", old, "lifetime", "1h") + acctest.TimeoutBlock("late", late, "lifetime", "2h") +
				acctest.TimeoutBlock("new", late, "expires_in", "1h"),
			ConfigPlanChecks: acctest.Planned(acctest.BeforeApply(func(plancheck.CheckPlanRequest) {
				h.KillOutside("late")
				rmtest.Eventually(t, "old is forgotten", func() bool { return len(h.AppsNamed("old")) == 0 })
			})),
		},
		resource.TestStep{
			Config:      acctest.TimeoutBlock("again", old, "lifetime", "1h"),
			ExpectError: acctest.Phrases("Cannot read " + old),
		},
	)
	h.ExpectDiagnostic("apply warning", late+" has ended")
	h.ExpectDiagnostic("plan warning", "Cannot read "+old, "The apply fails")
}

func TestOnlyShortenNeverExtendsATighterLimit(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	ids := map[string]string{}
	for _, name := range []string{"tight", "loose", "open", "relative"} {
		ids[name] = h.SubmitOutside(name, acctest.LongSleep)
	}
	set := func(hours map[string]int) {
		for name, n := range hours {
			h.SetLifetimeOutside(name, time.Duration(n)*time.Hour)
		}
	}
	expect := func(hours map[string]int) {
		t.Helper()
		for name, n := range hours {
			h.ExpectLifetime(name, time.Duration(n)*time.Hour)
		}
	}
	w := h.NewWorkspace("")
	configure := func(lifetime string, onlyShorten bool) {
		config := acctest.TimeoutBlock("relative", ids["relative"], "expires_in", "6h")
		for _, name := range []string{"tight", "loose", "open"} {
			config += acctest.TimeoutBlock(name, ids[name], "lifetime", lifetime)
		}
		w.Configure(strings.ReplaceAll(config, "}", fmt.Sprintf("only_shorten = %t\n}", onlyShorten)))
	}

	set(map[string]int{"tight": 1, "loose": 9, "relative": 1})
	configure("6h", true)
	w.Apply()
	resolvedBy := time.Now().Add(6 * time.Hour)
	expect(map[string]int{"tight": 1, "loose": 6, "open": 6, "relative": 1})

	set(map[string]int{"tight": 2, "loose": 3, "relative": 2})
	w.ExpectEmptyPlan()

	set(map[string]int{"tight": 20, "relative": 20})
	configure("7h", true)
	w.Apply()
	expect(map[string]int{"tight": 7, "loose": 3, "open": 6})
	ceiling := deadlineOf(h.OnlyApp("relative"))
	if ceiling.IsZero() || ceiling.After(resolvedBy) {
		t.Errorf("expires_in was brought back to %s, want what the first apply made of it, by %s", ceiling, resolvedBy)
	}
	w.ExpectEmptyPlan()

	set(map[string]int{"relative": 1})
	configure("7h", false)
	w.Apply()
	expect(map[string]int{"tight": 7, "loose": 7, "open": 7})
	if got := deadlineOf(h.OnlyApp("relative")); !got.Equal(ceiling) {
		t.Errorf("without only_shorten the deadline is %s, want %s", got, ceiling)
	}
	w.ExpectEmptyPlan()
}
