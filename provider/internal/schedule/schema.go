package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/application"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func (r *scheduleResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	keepSpelling := []planmodifier.String{tfutil.KeepSpelling(tfutil.SameDuration)}
	period := []validator.String{tfutil.CheckedBy(tfutil.ValidateFinite), tfutil.CheckedBy(atLeastASecond)}
	resp.Schema = schema.Schema{
		Version: 1,
		MarkdownDescription: "Submits an application again and again, at most once for each instant of a cron expression or " +
			"an interval. The server does that whether or not Terraform is running. Every edit but the name is made in place, and " +
			"applies from the next run. It needs rmserver.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				MarkdownDescription: "Up to 128 lower-case letters, digits, `-` and `_`, unique in the cluster. " +
					"Every run has the tag `schedule:<name>`. Changing it replaces the schedule.",
				Required:      true,
				Validators:    []validator.String{tfutil.CheckedBy(api.ValidateScheduleName)},
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			"cron": schema.StringAttribute{
				MarkdownDescription: "Minute, hour, day of month, month and day of week, as in `*/5 * * * *` or `30 6 * * MON-FRI`; " +
					"or `@hourly`, `@daily`, `@weekly`, `@monthly` or `@yearly`. If both day fields are restricted, a day matches if " +
					"either does. Give this or `interval`.",
				Optional:   true,
				Validators: []validator.String{tfutil.CheckedBy(validateCron), stringvalidator.ExactlyOneOf(path.MatchRoot("interval"))},
			},
			"time_zone": schema.StringAttribute{
				MarkdownDescription: "The zone that `cron` is read in, by its IANA name, such as `Europe/Berlin`. Defaults to UTC.",
				Optional:            true,
				Validators: []validator.String{
					tfutil.CheckedBy(validateTimeZone), stringvalidator.ConflictsWith(path.MatchRoot("interval")),
				},
			},
			"interval": schema.StringAttribute{
				MarkdownDescription: "Fire at every multiple of this duration since the Unix epoch, so `15m` fires on the quarter " +
					"hours. At least `1s`. Give this or `cron`.",
				CustomType: tfutil.DurationType{}, Optional: true, Validators: period, PlanModifiers: keepSpelling,
			},
			"overlap": schema.StringAttribute{
				MarkdownDescription: "What an instant does while an earlier run still waits or runs: `skip` (the default) submits nothing, " +
					"`replace` kills the earlier run and submits, and `allow` submits beside it.",
				Optional: true,
				Computed: true,
				Default:  stringdefault.StaticString(string(api.OverlapSkip)),
				Validators: []validator.String{
					stringvalidator.OneOf(string(api.OverlapSkip), string(api.OverlapReplace), string(api.OverlapAllow)),
				},
			},
			"max_lateness": schema.StringAttribute{
				MarkdownDescription: "How long after its instant a run may still be submitted, if the server was down at the time. " +
					"Of several that were missed, only the latest is. At least `1s`. Defaults to `1m`.",
				CustomType: tfutil.DurationType{}, Optional: true, Computed: true, Validators: period, PlanModifiers: keepSpelling,
				Default: stringdefault.StaticString(api.FormatDuration(api.DefaultMaxLatenessMs * time.Millisecond)),
			},
			"paused": schema.BoolAttribute{
				MarkdownDescription: "Let instants pass without a run. They are not made up for. Defaults to `false`.",
				Optional:            true,
				Computed:            true,
				Default:             booldefault.StaticBool(false),
			},
			"application": schema.SingleNestedAttribute{
				MarkdownDescription: "What each run is, under the names and with the defaults of `yarn_application`.",
				Required:            true,
				Attributes:          application.TemplateSchema(),
			},
		},
	}
}

var scheduleIdentity = tfutil.Identity{Attribute: "name", Description: "the name of a schedule"}

func (r *scheduleResource) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema = scheduleIdentity.Schema()
}

// atLeastASecond accepts an invalid duration, which [tfutil.Duration] refuses.
func atLeastASecond(s string) error {
	if d, _ := tfutil.ParseLimit(s); d > 0 && d < time.Second {
		return fmt.Errorf("%q is too short; give at least 1s", s)
	}
	return nil
}
