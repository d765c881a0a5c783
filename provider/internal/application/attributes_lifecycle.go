package application

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// The values of on_destroy and on_create_timeout.
const (
	actionKill    = "kill"
	actionWait    = "wait"
	actionAbandon = "abandon"
	actionKeep    = "keep"
)

// The values of rerun.
const (
	rerunNever       = "never"
	rerunIfForgotten = "if_forgotten"
)

// lifecycleAttributes say what Terraform does with the application. A change to one is only recorded.
var lifecycleAttributes = []attribute{
	{
		name: "wait_for",
		doc: "What the apply waits for: `accepted` (the default), `running`, or `finished`, which means finished with success. " +
			"With `running` or `finished`, an application that is seen to end without success fails the apply.",
		schema:   oneOf(goalAccepted, goalRunning, goalFinished),
		readBack: func(m *resourceModel, _ submitted) { m.WaitFor = tfutil.StringOrNull(goalAccepted) },
	},
	{
		name: "on_create_timeout",
		doc: "What becomes of the application when `timeouts.create` runs out: `kill` (the default) or `keep`. " +
			"The apply fails either way. Without contact with the server, the application is always kept.",
		schema:   oneOf(actionKill, actionKeep),
		readBack: func(m *resourceModel, _ submitted) { m.OnCreateTimeout = tfutil.StringOrNull(actionKill) },
	},
	{
		name: "on_destroy",
		doc: "What a destroy or a replacement does to a live application: `kill` it and wait for its end (the default), " +
			"`wait` for it to end by itself, or `abandon` it to run on. A destroy uses the value that was last applied.",
		schema:   oneOf(actionKill, actionWait, actionAbandon),
		readBack: func(m *resourceModel, _ submitted) { m.OnDestroy = tfutil.StringOrNull(actionKill) },
	},
	{
		name: "rerun",
		doc: "Whether the job runs again once the server has forgotten its application, whatever the outcome was: " +
			"`never` (the default) or `if_forgotten`.",
		schema:   oneOf(rerunNever, rerunIfForgotten),
		readBack: func(m *resourceModel, _ submitted) { m.Rerun = tfutil.StringOrNull(rerunNever) },
	},
	{
		name: "adoption_key",
		doc: "A name for this resource that is unique in the cluster, such as `prod/shop/migrate`. If Terraform dies before it " +
			"records the application, the next apply finds it by this key and submits nothing. So does the slower of two applies " +
			"at once. Letter case is ignored. A change applies from the next submission, and does not cause one.",
		schema: respelledString(strings.EqualFold, validateAdoptionKey),
		readBack: func(m *resourceModel, from submitted) {
			m.AdoptionKey = tfutil.StringOrNull(adoptionKeyIn(from.Tags.Tag))
		},
	},
	{
		name: "timeouts",
		doc:  "How long Terraform waits, each as a duration or `unlimited`. To limit the application itself, use `lifetime`.",
		block: func(doc string) schema.Block {
			return schema.SingleNestedBlock{MarkdownDescription: doc, Attributes: map[string]schema.Attribute{
				"create": optionalDuration("The wait for `wait_for` after the submission. When it runs out, `on_create_timeout` applies. " +
					"By default the wait lasts as long as the job may."),
				"update": optionalDuration("A change, with the wait for `wait_for` if that was edited or interrupted. " +
					"When it runs out, the application goes on. It has the same default as `create`."),
				"delete": optionalDuration("The wait for the application to end, under `on_destroy`. " +
					"Defaults to `10m` more than `grace_period`."),
			}}
		},
	},
}
