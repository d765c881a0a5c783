package acctest

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
)

// JobAction expects an action on the [Job] of a name.
func JobAction(name string, action plancheck.ResourceActionType) plancheck.PlanCheck {
	return plancheck.ExpectResourceAction("yarn_application."+name, action)
}

// HasAttributes checks pairs of attribute and value. An empty value stands for null.
func HasAttributes(address string, pairs ...string) resource.TestCheckFunc {
	var checks []resource.TestCheckFunc
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == "" {
			checks = append(checks, resource.TestCheckNoResourceAttr(address, pairs[i]))
		} else {
			checks = append(checks, resource.TestCheckResourceAttr(address, pairs[i], pairs[i+1]))
		}
	}
	return resource.ComposeAggregateTestCheckFunc(checks...)
}

// StateAttributes returns a resource's attributes, flattened.
func StateAttributes(s *terraform.State, address string) map[string]string {
	return s.RootModule().Resources[address].Primary.Attributes
}

// ExpectText fails unless the text holds the parts in order, however it is wrapped.
func (h *Harness) ExpectText(text string, parts ...string) {
	h.T.Helper()
	if !Phrases(parts...).MatchString(text) {
		h.T.Errorf("%q is not in:\n%s", parts, text)
	}
}

// ExpectNoText fails if the text holds part. where names the text, as in "the state".
func (h *Harness) ExpectNoText(where, text, part string) {
	h.T.Helper()
	if i := strings.Index(text, part); i >= 0 {
		h.T.Errorf("%s holds %q: %s", where, part, text[max(i-200, 0):min(i+200, len(text))])
	}
}

// ImportStep imports id and compares the result with the state at address, except for the ignored attributes.
func ImportStep(address, id string, ignore ...string) resource.TestStep {
	return resource.TestStep{
		ResourceName:            address,
		ImportState:             true,
		ImportStateId:           id,
		ImportStateVerify:       true,
		ImportStateVerifyIgnore: ignore,
	}
}

// OnServer is a step's Check that looks only at the server.
func OnServer(check func()) resource.TestCheckFunc {
	return AfterApply(func(*terraform.State) { check() })
}

// Phrases matches the parts in order, however Terraform has wrapped them. It suits ExpectError.
func Phrases(parts ...string) *regexp.Regexp {
	patterns := make([]string, len(parts))
	for i, part := range parts {
		patterns[i] = strings.Join(strings.Fields(regexp.QuoteMeta(part)), `\s+`)
	}
	return regexp.MustCompile(`(?s)` + strings.Join(patterns, ".*"))
}

// AfterApply is a step's Check that reports through the test.
func AfterApply(check func(s *terraform.State)) resource.TestCheckFunc {
	return func(s *terraform.State) error {
		check(s)
		return nil
	}
}

// BeforeApply is a PreApply check that runs between the plan and its apply.
type BeforeApply func(req plancheck.CheckPlanRequest)

// CheckPlan implements [plancheck.PlanCheck].
func (f BeforeApply) CheckPlan(_ context.Context, req plancheck.CheckPlanRequest, _ *plancheck.CheckPlanResponse) {
	f(req)
}

// Planned is a step's ConfigPlanChecks, made on the plan that it applies.
func Planned(checks ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: checks}
}

// ScheduleAction expects an action on the [ScheduleBlock] of a name.
func ScheduleAction(name string, action plancheck.ResourceActionType) plancheck.PlanCheck {
	return plancheck.ExpectResourceAction("yarn_schedule."+name, action)
}

// UnionOfKeys returns the keys that are in either map, sorted.
func UnionOfKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
