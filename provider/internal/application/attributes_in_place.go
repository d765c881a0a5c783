package application

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// inPlaceAttributes can be changed while the application lives. An update applies them in this order:
// the queue first, because its limits decide on the rest, and the timeouts last, because each may end the application.
// [update.attributesInOrder] makes one exception.
var inPlaceAttributes = append([]attribute{
	{
		name: "queue",
		doc: "A leaf queue, by its path or its unique name. Changing it moves the application, and a move made outside " +
			"Terraform is undone. If it is null, the queue mappings choose and moves are left alone. " +
			"A mapping that overrides it is not drift, nor is a rename of the queue. " +
			"A move is refused if the application is past the new queue's largest container or `max_lifetime`; " +
			"the same apply may shorten `lifetime`.",
		scheduleDoc: "A leaf queue, by its path or its unique name. If it is null, the queue mappings choose for each run.",
		schema:      optionalString(tfutil.CheckedBy(tfutil.ValidateQueueReference)),
		wireField:   "queue",
		managedAs:   "queue",
		submit:      func(m *resourceModel, s *api.Submission) { s.Queue = m.Queue.ValueString() },
		readBack: func(m *resourceModel, from submitted) {
			if from.Queue != "" {
				m.Queue = types.StringValue(from.app.Queue)
			}
		},
		observeDrift: func(m *resourceModel, app api.App, private privateState) {
			if queue := private.Queue.asRequested(app.Queue); !queueconf.NameMatches(m.Queue.ValueString(), queue) {
				m.Queue = types.StringValue(queue)
			}
		},
		update: updateQueue,
	},
	{
		name: "priority",
		doc: "Higher goes first within the queue. Changed in place. If it is null, the application starts with the queue's " +
			"default and Terraform leaves its priority alone.",
		scheduleDoc: "Higher goes first within the queue. Defaults to the queue's default.",
		schema: func(doc string) schema.Attribute {
			return schema.Int32Attribute{MarkdownDescription: doc, Optional: true}
		},
		wireField: "priority",
		managedAs: "priority",
		feature:   api.FeaturePriorities,
		submit:    func(m *resourceModel, s *api.Submission) { s.Priority = m.Priority.ValueInt32Pointer() },
		readBack: func(m *resourceModel, from submitted) {
			if from.Priority != nil {
				m.Priority = types.Int32Value(from.app.Priority)
			}
		},
		observeDrift: func(m *resourceModel, app api.App, private privateState) {
			m.Priority = types.Int32Value(private.Priority.asRequested(app.Priority))
		},
		update: updatePriority,
	},
	{
		name: "grace_period",
		doc: "How long the command has to save its work, from SIGTERM to SIGKILL, when a timeout or a kill ends it: `0s` to `1h`. " +
			"Changed in place. Defaults to the server's.",
		scheduleDoc: "How long the command has to save its work, from SIGTERM to SIGKILL: `0s` to `1h`. Defaults to the server's.",
		schema:      respelledString(sameGracePeriod, validateGracePeriod),
		wireField:   "graceSeconds",
		nullClears:  true,
		feature:     api.FeatureGrace,
		submit:      func(m *resourceModel, s *api.Submission) { s.GraceSeconds = m.graceSeconds() },
		readBack:    func(m *resourceModel, from submitted) { m.GracePeriod = gracePeriodOf(from.app) },
		observeDrift: func(m *resourceModel, app api.App, _ privateState) {
			if actual := gracePeriodOf(app); !sameGracePeriod(m.GracePeriod.ValueString(), actual.ValueString()) {
				m.GracePeriod = actual
			}
		},
		update: updateGracePeriod,
	},
}, tfutil.MapEach(timeouts, timeout.attribute)...)
