package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The environment names a cluster, which must not stand in for the unknown one. It
// belongs to the whole process, so this test is not parallel.
func TestUnknownProviderConfigurationPlansWithoutARequest(t *testing.T) {
	h := acctest.NewSerial(t, rmtest.Options{})
	requests := h.CountRequests()
	t.Setenv("YARN_ENDPOINTS", h.Endpoint)
	config := func(generation int) string {
		return fmt.Sprintf("resource \"terraform_data\" \"cluster\" {\ninput = %q\ntriggers_replace = %d\n}\n", h.Endpoint, generation) +
			acctest.ProviderBlock(`endpoints = [terraform_data.cluster.output]`, fmt.Sprintf("token = %q", h.Token), `user = "ada"`) +
			acctest.Job("first", acctest.LongSleep, acctest.Lifetime("1h")) + `data "yarn_application" "first" {
  application_id = yarn_application.first.id
  depends_on     = [terraform_data.cluster]
}
data "yarn_applications" "adas" {
  user       = "ada"
  depends_on = [terraform_data.cluster, yarn_application.first]
}
resource "yarn_queue" "etl" {
  name     = "etl"
  capacity = "1w"
}
` + acctest.ScheduleBlock("yearly", `cron = "@yearly"`, acctest.TrueCommand, `queue = yarn_queue.etl.path`)
	}
	noRequests := acctest.BeforeApply(func(plancheck.CheckPlanRequest) {
		if n := requests.Load(); n > 0 {
			t.Errorf("the plan sent %d requests", n)
		}
	})
	h.Run(
		resource.TestStep{ // Terraform reads this one in the plan, since its inputs are known
			Config:      config(1) + `data "yarn_cluster" "early" {}`,
			ExpectError: acctest.Phrases("provider's endpoints will be known only after apply", "depends_on"),
		},
		resource.TestStep{Config: config(1), ConfigPlanChecks: acctest.Planned(noRequests), Check: resource.ComposeAggregateTestCheckFunc(
			acctest.HasAttributes("data.yarn_application.first", "user", "ada"),
			acctest.HasAttributes("data.yarn_applications.adas", "ids.#", "1"))},
		resource.TestStep{ // with a state to refresh
			PreConfig: func() { requests.Store(0) },
			Config:    config(2),
			ConfigPlanChecks: acctest.Planned(noRequests, acctest.JobAction("first", plancheck.ResourceActionNoop),
				acctest.ScheduleAction("yearly", plancheck.ResourceActionNoop)),
		},
	)
}

// Only experimental builds of Terraform offer deferral, so this test speaks the protocol itself.
func TestReadUnderAnUnknownProviderIsDeferredWhereTerraformAllows(t *testing.T) {
	t.Parallel()
	server := providerserver.NewProtocol6(provider.New("test")())()
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	filled := func(s *tfprotov6.Schema, with any) *tfprotov6.DynamicValue {
		values := map[string]tftypes.Value{}
		for _, a := range s.Block.Attributes {
			values[a.Name] = tftypes.NewValue(a.ValueType(), with)
		}
		config, err := tfprotov6.NewDynamicValue(s.ValueType(), tftypes.NewValue(s.ValueType(), values))
		if err != nil {
			t.Fatal(err)
		}
		return &config
	}
	configured, err := server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config:             filled(schemas.Provider, tftypes.UnknownValue),
		ClientCapabilities: &tfprotov6.ConfigureProviderClientCapabilities{DeferralAllowed: true},
	})
	if err != nil || len(configured.Diagnostics) > 0 {
		t.Fatalf("configuring gave %+v, %v", configured, err)
	}
	read, err := server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{
		TypeName: "yarn_applications", Config: filled(schemas.DataSourceSchemas["yarn_applications"], nil),
		ClientCapabilities: &tfprotov6.ReadDataSourceClientCapabilities{DeferralAllowed: true},
	})
	if err != nil || len(read.Diagnostics) > 0 || read.Deferred == nil {
		t.Errorf("the read gave %+v, %v; want it deferred", read, err)
	}
}

func TestProviderSaysWhatItsConfigurationLacks(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	theirs := h.SubmitOutside("theirs", acctest.LongSleep)
	endpoints, work := fmt.Sprintf("endpoints = [%q]", h.URL), acctest.Job("anonymous", "true")
	h.Run(
		resource.TestStep{
			Config:      acctest.ProviderBlock() + work,
			ExpectError: acctest.Phrases("No resource manager address", "YARN_ENDPOINTS"),
		},
		resource.TestStep{
			Config:      acctest.ProviderBlock(`endpoints = ["127.0.0.1:8088"]`) + work,
			ExpectError: acctest.Phrases("is not an endpoint"),
		},
		resource.TestStep{
			Config:      acctest.ProviderBlock(endpoints, fmt.Sprintf("token_file = %q", h.TokenFile+".missing")) + work,
			ExpectError: acctest.Phrases("Cannot read the token"),
		},
		resource.TestStep{Config: acctest.ProviderBlock(endpoints) + work, ExpectError: acctest.Phrases("Set token or token_file")},
		resource.TestStep{
			Config:      acctest.ProviderBlock(endpoints, `token = "wrong"`) + acctest.TimeoutBlock("kill", theirs, "lifetime", "1ms"),
			ExpectError: acctest.Phrases("Error", "Set token or token_file"),
		},
	)
	if len(h.AppsNamed("anonymous")) > 0 {
		t.Error("an application was submitted without a token")
	}
	h.ExpectLifetime("theirs", 0)
}

// The environment belongs to the whole process, so this test is not parallel.
func TestProviderFallsBackOnTheEnvironment(t *testing.T) {
	h := acctest.NewSerial(t, rmtest.Options{})
	t.Setenv("YARN_ENDPOINTS", h.URL)
	t.Setenv("YARN_TOKEN_FILE", h.TokenFile)
	t.Setenv("YARN_USER", "grace")
	h.Run(resource.TestStep{Config: acctest.ProviderBlock() + acctest.Job("implicit", "true")})
	if user := h.OnlyApp("implicit").User; user != "grace" {
		t.Errorf("the application belongs to %s, want grace", user)
	}
}

func TestMissingFeatureIsRefusedAtPlan(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var info atomic.Value
	h.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		switch r.URL.Path {
		case api.BasePath + "/info":
			_, _ = fmt.Fprint(w, info.Load())
		case api.BasePath + "/scheduler":
			_, _ = fmt.Fprint(w, `{"scheduler":{"schedulerInfo":{"type":"capacityScheduler"}}}`)
		default:
			t.Errorf("the provider sent %s %s", r.Method, r.URL)
		}
	})
	const id = "application_1_0001"
	h.Run(
		resource.TestStep{
			PreConfig:   func() { info.Store(`{"clusterInfo":{"hadoopVersion":"3.4.2"}}`) },
			Config:      acctest.TimeoutBlock("lift", id, "lifetime", "unlimited"),
			ExpectError: acctest.Phrases("Not supported by this resource manager"),
		},
		resource.TestStep{
			PreConfig: func() { info.Store(`{"clusterInfo":{"resourceManagerVersion":"0.0.1","features":["plain-commands"]}}`) },
			Config: acctest.Job("timed", "true", acctest.Lifetime("1h")) +
				acctest.Job("near", "true", `locality = { nodes = ["a"] }`) + acctest.Job("master", "true", `master {}`),
			ExpectError: acctest.Phrases("Not supported by this resource manager"),
		},
	)
	h.ExpectDiagnostic("plan error", string(api.FeatureRemoveTimeout), "which this Hadoop does not offer", "never remove",
		"Remove what needs")
	for _, feature := range []api.Feature{api.FeatureSubmitTimeouts, api.FeatureLocality, api.FeatureMasters} {
		h.ExpectDiagnostic("plan error", string(feature), "upgrade rmserver")
	}
}

func TestValidationComesBeforeAnyRequest(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	requests := h.CountRequests()
	const id = "application_1_0001"
	mistakes := map[string]string{
		acctest.Job("a", "true", acctest.Lifetime("90")):                     `"90" has no unit`,
		acctest.Job("b", "true", acctest.Lifetime("0s")):                     `"0s" is zero`,
		acctest.Job("c", "true", acctest.Lifetime("-1h")):                    `"-1h" is negative`,
		acctest.Job("d", " "):                                                "the command is empty",
		acctest.Job("e", "true", `instances = 0`):                            "instances value must be at least 1",
		acctest.Job("f", "true", `instances = 10001`):                        "10001 is out of range",
		acctest.Job("g", "true", `instances = 2`, `master {}`):               "a master runs once",
		acctest.Job("h", "true", `memory_mb = -5`):                           "memory_mb value must be at least 1",
		acctest.Job("i", "true", `vcores = 3000000000`):                      "3000000000 is not a number of vcores",
		acctest.Job("j", "true", `files = { "../up" = "" }`):                 `"../up" is not a plain path`,
		acctest.Job("k", "true", `environment = { "A=B" = "" }`):             `"A=B" cannot name a variable`,
		acctest.Job("l", "true", `tags = ["a,b"]`):                           `"a,b" cannot be a tag`,
		acctest.Job("m", "true", `queue = "root..etl"`):                      `"root..etl" names no queue`,
		acctest.Job("n", "true", `wait_for = "done"`):                        "wait_for value must be one of",
		acctest.Job("o", "true", `node_label = "a b"`):                       `"a b" is not one node label`,
		acctest.Job("p", "true", `locality = { nodes = ["a b"] }`):           `"a b" cannot name a node`,
		acctest.Job("q", "true", `timeouts { create = "soon" }`):             `"soon" is not a duration`,
		acctest.TimeoutBlock("a", "job_1", "lifetime", "1h"):                 `"job_1" is not an application id`,
		acctest.TimeoutBlock("b", id, "expires_at", "2030-01-01 12:00"):      "is not a timestamp with a time zone",
		acctest.TimeoutBlock("c", id, "expires_at", "1970-01-01T00:00:00Z"):  "before any application's submission",
		acctest.TimeoutBlock("d", id, "expires_in", "unlimited"):             "cannot be unlimited",
		acctest.TimeoutBlock("e", id, "lifetime = \"1h\"\nexpires_in", "1h"): "Invalid Attribute Combination: Exactly one",
		acctest.TimeoutBlock("f", id, "lifetime = null #", ""):               "Missing Attribute Configuration: Exactly one",
	}
	var config strings.Builder
	for block := range mistakes {
		config.WriteString(block)
	}
	h.Run(resource.TestStep{Config: config.String(), ExpectError: acctest.Phrases("Invalid")})
	for _, complaint := range mistakes {
		h.ExpectDiagnostic("validate error", complaint)
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("the provider sent %d requests", n)
	}
}
