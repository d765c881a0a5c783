package application

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// defaultApplicationType is what Hadoop calls an application that gives no type.
const defaultApplicationType = "YARN"

// SubmitsAnew ends the description of an attribute whose change runs the job again.
const SubmitsAnew = " Changing it submits a new application."

// Descriptions that the resources and the data source share.
const (
	stateDescription = "`ACCEPTED` while the application waits, `RUNNING`, and then `FINISHED`, `FAILED` or `KILLED`. " +
		"`FINISHED` does not mean success: see `final_status`."
	finalStatusDescription = "`SUCCEEDED`, `FAILED`, `KILLED`, or `UNDEFINED` from a master that gave no outcome. Null until the application ends."
	endReasonDescription   = "Why the application ended: `SUCCEEDED`, `FAILED`, `KILLED`, `REJECTED`, `LIFETIME`, `QUEUE_TIME`, `RUN_TIME`, `MEMORY_LIMIT`, `NODE_LOST` or `UNKNOWN`. " +
		"Later releases may add reasons. Null until it ends."
	exitCodeDescription = "The exit code of the lowest-numbered instance that failed, or 0 if none did. A signal counts as 128 plus its number. " +
		"Null until the application ends, and if no process gave one."
	submitTimeDescription     = "When the application was submitted, in RFC 3339. A lifetime counts from here."
	expiryTimeDescription     = "When the resource manager ends the application, in RFC 3339. Null if it has no deadline."
	lifetimeSourceDescription = "The path of the queue whose `default_lifetime` or `max_lifetime` gave the application its deadline. " +
		"Null if it has none, or was given its own."
)

// Schema has no RequiresReplace: [Model.launchChanges] decides that
// by meaning. A default must never change, because that would run jobs again.
func (r *ApplicationResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	count := func(byDefault int64, description string) schema.Int64Attribute {
		return schema.Int64Attribute{
			MarkdownDescription: description + SubmitsAnew,
			Optional:            true,
			Computed:            true,
			Default:             int64default.StaticInt64(byDefault),
			Validators:          []validator.Int64{int64validator.AtLeast(1)},
		}
	}
	duration := func(description string) schema.StringAttribute {
		return schema.StringAttribute{
			MarkdownDescription: description,
			CustomType:          tfutil.DurationType{},
			Optional:            true,
			PlanModifiers:       []planmodifier.String{tfutil.KeepSpelling(tfutil.SameDuration)},
		}
	}
	choice := func(description, byDefault string, others ...string) schema.StringAttribute {
		return schema.StringAttribute{
			MarkdownDescription: description,
			Optional:            true,
			Computed:            true,
			Default:             stringdefault.StaticString(byDefault),
			Validators:          []validator.String{stringvalidator.OneOf(append([]string{byDefault}, others...)...)},
		}
	}
	notEmpty := []validator.String{stringvalidator.LengthAtLeast(1)}

	resp.Schema = schema.Schema{
		Version: 1,
		MarkdownDescription: "Runs a command on the cluster, once. The application stays in the state with its outcome after it ends, " +
			"and its queue, priority and time limits can be changed while it lives. Destroying it kills it, unless `on_destroy` says otherwise.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				MarkdownDescription: "The name that lists show. It need not be unique." + SubmitsAnew,
				Required:            true,
				Validators:          notEmpty,
			},
			"type": schema.StringAttribute{
				MarkdownDescription: "A category that lists can be filtered by. Letter case is ignored. Defaults to `YARN`." + SubmitsAnew,
				Optional:            true,
				Computed:            true,
				Default:             stringdefault.StaticString(defaultApplicationType),
				Validators:          notEmpty,
				PlanModifiers:       []planmodifier.String{tfutil.KeepSpelling(strings.EqualFold)},
			},
			"command": schema.StringAttribute{
				MarkdownDescription: "What `/bin/sh -c` runs, in a fresh working directory. Exit code 0 is success." + SubmitsAnew,
				Required:            true,
			},
			"environment": schema.MapAttribute{
				MarkdownDescription: "Environment variables of the command. An entry that is null is left out. " +
					"The values are stored in the state and can be read back from the server." + SubmitsAnew,
				ElementType: types.StringType,
				Optional:    true,
			},
			"secret_environment_wo": schema.MapAttribute{
				MarkdownDescription: "Further environment variables, which appear in no plan, state, log or reply of the server. " +
					"Terraform cannot see a change to them: raise `secret_environment_wo_version` to run the job with new values. Needs Terraform 1.11.",
				ElementType: types.StringType,
				Optional:    true,
				Sensitive:   true,
				WriteOnly:   true,
			},
			"secret_environment_wo_version": schema.Int64Attribute{
				MarkdownDescription: "A number that stands for the values of `secret_environment_wo`." + SubmitsAnew,
				Optional:            true,
			},
			"files": schema.MapAttribute{
				MarkdownDescription: "Text files to put in the working directory, by relative path, as in `{ \"run.sh\" = file(\"run.sh\") }`." + SubmitsAnew,
				ElementType:         types.StringType,
				Optional:            true,
			},
			"instances": count(1, "How many copies of the command run, each in its own container. Each finds its number, from 1, in `YARN_SHELL_ID`. "+
				"The application succeeds if all exit with 0. Defaults to 1."),
			"memory_mb":    count(256, "Memory of each instance, in megabytes. The scheduler rounds it up to a multiple of its smallest container. Defaults to 256."),
			"vcores":       count(1, "Virtual cores of each instance. Defaults to 1."),
			"max_attempts": count(1, "How many attempts the application gets when a node is lost or a master dies. Defaults to 1."),
			"tags": schema.SetAttribute{
				MarkdownDescription: "Labels that lists can be filtered by. Letter case is ignored." + SubmitsAnew,
				ElementType:         types.StringType,
				Optional:            true,
				Validators:          []validator.Set{setvalidator.ValueStringsAre(tfutil.CheckedBy(validateOwnTag))},
			},
			"node_label": schema.StringAttribute{
				MarkdownDescription: "Run only on nodes with this label, which the queue must have access to. Defaults to the queue's default label." + SubmitsAnew,
				Optional:            true,
			},
			"locality": schema.SingleNestedAttribute{
				MarkdownDescription: "Where the command would rather run. After the scheduler's locality delay it runs anywhere." + SubmitsAnew,
				Optional:            true,
				Attributes: map[string]schema.Attribute{
					"nodes": schema.SetAttribute{MarkdownDescription: "Names of preferred nodes.", ElementType: types.StringType, Optional: true},
					"racks": schema.SetAttribute{MarkdownDescription: "Names of preferred racks.", ElementType: types.StringType, Optional: true},
				},
			},
			"triggers": schema.MapAttribute{
				MarkdownDescription: "Any values, which stay in Terraform. Change one to run the job again.",
				ElementType:         types.StringType,
				Optional:            true,
			},

			"queue": schema.StringAttribute{
				MarkdownDescription: "A leaf queue, by its path or its unique name. Changing it moves the application, and a move made outside " +
					"Terraform is undone. If it is null, the queue mappings choose and moves are left alone. A mapping that overrides it is not drift.",
				Optional:   true,
				Validators: []validator.String{tfutil.CheckedBy(tfutil.ValidateQueueReference)},
			},
			"priority": schema.Int32Attribute{
				MarkdownDescription: "Higher goes first within the queue. Changed in place. If it is null, the application starts with the queue's " +
					"default and Terraform leaves its priority alone.",
				Optional: true,
			},
			"lifetime": duration("How long after its submission the resource manager ends the application, time in the queue included: " +
				"`90s`, `1h30m`, `2d`, `1.5h`, `PT2M`, or `unlimited`. Changing it moves the deadline of the same application. " +
				"If it is null, the application starts with the queue's default and Terraform leaves its deadline alone."),
			"queue_timeout": duration("How long after its submission the application may wait for its first container. It then ends as `QUEUE_TIME`. " +
				"Changed in place; taking it out, or `unlimited`, lifts the limit."),
			"run_timeout": duration("How long the application may run from the start of its first process, through every attempt. It then ends as `RUN_TIME`. " +
				"Changed in place; taking it out, or `unlimited`, lifts the limit."),
			"grace_period": schema.StringAttribute{
				MarkdownDescription: "How long the command has to save its work, from SIGTERM to SIGKILL, when a timeout or a kill ends it: `0s` to `1h`. " +
					"Changed in place. Defaults to the server's.",
				Optional:      true,
				Validators:    []validator.String{tfutil.CheckedBy(validateGracePeriod)},
				PlanModifiers: []planmodifier.String{tfutil.KeepSpelling(sameGracePeriod)},
			},

			"wait_for": choice("What the apply waits for: `accepted` (the default), `running`, or `finished`, which means finished with success. "+
				"With `running` or `finished`, an application that is seen to end without success fails the apply.",
				string(goalAccepted), string(goalRunning), string(goalFinished)),
			"on_create_timeout": choice("What becomes of the application when `timeouts.create` runs out: `kill` (the default) or `keep`. "+
				"The apply fails either way.", actionKill, actionKeep),
			"on_destroy": choice("What a destroy or a replacement does to a live application: `kill` it and wait for its end (the default), "+
				"`wait` for it to end by itself, or `abandon` it to run on. A destroy uses the value that was last applied.",
				actionKill, actionWait, actionAbandon),
			"rerun": choice("Whether the job runs again once the server has forgotten its application, whatever the outcome was: "+
				"`never` (the default) or `if_forgotten`.", rerunNever, rerunIfForgotten),
			"adoption_key": schema.StringAttribute{
				MarkdownDescription: "A name for this resource that is unique in the cluster, such as `prod/shop/migrate`. If Terraform dies before it " +
					"records the application, the next apply finds it by this key and submits nothing. Letter case is ignored. " +
					"A change applies from the next submission, and does not cause one.",
				Optional:      true,
				Validators:    []validator.String{tfutil.CheckedBy(validateAdoptionKey)},
				PlanModifiers: []planmodifier.String{tfutil.KeepSpelling(strings.EqualFold)},
			},

			"id": schema.StringAttribute{MarkdownDescription: "The application's id, such as `application_1767225600000_0042`.", Computed: true},
			"effective_queue": schema.StringAttribute{
				MarkdownDescription: "The path of the queue that the application is in, after mappings and moves.",
				Computed:            true,
			},
			"submit_time":     schema.StringAttribute{MarkdownDescription: submitTimeDescription, CustomType: tfutil.TimestampType{}, Computed: true},
			"expiry_time":     schema.StringAttribute{MarkdownDescription: expiryTimeDescription, CustomType: tfutil.TimestampType{}, Computed: true},
			"lifetime_source": schema.StringAttribute{MarkdownDescription: lifetimeSourceDescription, Computed: true},
			"state": schema.StringAttribute{
				MarkdownDescription: stateDescription + " Null if the server forgot the application before Terraform saw it end.",
				Computed:            true,
			},
			"final_status": schema.StringAttribute{MarkdownDescription: finalStatusDescription, Computed: true},
			"end_reason":   schema.StringAttribute{MarkdownDescription: endReasonDescription, Computed: true},
			"exit_code":    schema.Int64Attribute{MarkdownDescription: exitCodeDescription, Computed: true},
		},
		Blocks: map[string]schema.Block{
			// A list, because Terraform plans a single block as present while its dynamic for_each is unknown.
			"master": schema.ListNestedBlock{
				MarkdownDescription: "A `master` block, which may be empty, declares that the command is an application master: it registers with the resource manager, " +
					"asks for its own containers and reports the outcome. It counts against the queue's AM share. " +
					"On Hadoop, `command` and `environment` are its launch context as they stand. " +
					"Adding, changing or removing the block submits a new application.",
				Validators:   []validator.List{listvalidator.SizeAtMost(1)},
				NestedObject: schema.NestedBlockObject{Attributes: MasterAttributes()},
			},
			"timeouts": schema.SingleNestedBlock{
				MarkdownDescription: "How long Terraform waits, each as a duration or `unlimited`. To limit the application itself, use `lifetime`.",
				Attributes: map[string]schema.Attribute{
					"create": duration("The wait for `wait_for` after the submission. When it runs out, `on_create_timeout` applies. " +
						"Defaults to one hour more than the time limits and the grace period that are set here allow the job."),
					"update": duration("A change, with the wait for `wait_for` if that was edited or interrupted. When it runs out, the application goes on. " +
						"It has the same default as `create`."),
					"delete": duration("The wait for the application to end, under `on_destroy`. Defaults to `10m` more than `grace_period`."),
				},
			},
		},
	}
}
