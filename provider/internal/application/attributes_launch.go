package application

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// replacesDoc ends the description of an attribute whose change runs the job again.
const replacesDoc = " Changing it submits a new application."

const commandDoc = "What `/bin/sh -c` runs, in a fresh working directory. Exit code 0 is success."

// defaultType is what Hadoop calls an application that gives no type.
const defaultType = "YARN"

// SecretsAttribute is the name of the one attribute that no plan or state holds.
const SecretsAttribute = "secret_environment_wo"

// launchModel has a field for each row of [launchAttributes].
type launchModel struct {
	Name                types.String `tfsdk:"name"`
	Type                types.String `tfsdk:"type"`
	Command             types.String `tfsdk:"command"`
	Environment         types.Map    `tfsdk:"environment"`
	Files               types.Map    `tfsdk:"files"`
	Instances           types.Int64  `tfsdk:"instances"`
	MemoryMB            types.Int64  `tfsdk:"memory_mb"`
	VCores              types.Int64  `tfsdk:"vcores"`
	MaxAttempts         types.Int64  `tfsdk:"max_attempts"`
	Tags                types.Set    `tfsdk:"tags"`
	NodeLabel           types.String `tfsdk:"node_label"`
	Master              types.List   `tfsdk:"master"`
	Locality            types.Object `tfsdk:"locality"`
	Triggers            types.Map    `tfsdk:"triggers"`
	SubmitsApplications types.Bool   `tfsdk:"submits_applications"`
	// Secrets is null in every plan and state: see [configuredSecrets].
	Secrets        types.Map   `tfsdk:"secret_environment_wo"`
	SecretsVersion types.Int64 `tfsdk:"secret_environment_wo_version"`

	Spark       types.List   `tfsdk:"spark"`
	Flink       types.List   `tfsdk:"flink"`
	MapReduce   types.List   `tfsdk:"mapreduce"`
	FileDigests types.Object `tfsdk:"file_digests"`
}

// launchAttributes say what the job is, so a change to one takes a new application.
// A default must never change, because that would run jobs again.
var launchAttributes = append([]attribute{
	{
		name:      "name",
		doc:       "The name that lists show. It need not be unique." + replacesDoc,
		schema:    requiredString(stringvalidator.LengthAtLeast(1)),
		wireField: "application-name",
		meaning:   func(m *resourceModel) any { return m.Name.ValueString() },
		text:      true,
		submit:    func(m *resourceModel, s *api.Submission) { s.Name = m.Name.ValueString() },
		readBack: func(m *resourceModel, from submitted) {
			m.Name = types.StringValue(cmp.Or(from.Name, from.app.Name, from.app.ID)) // a configuration must give a name
		},
		scheduleDoc:    "The name that lists show for each run. Defaults to the schedule's.",
		scheduleSchema: optionalString(stringvalidator.LengthAtLeast(1)),
	},
	{
		name: "type",
		doc:  "A category that lists can be filtered by. Letter case is ignored. Defaults to `YARN`." + replacesDoc,
		schema: func(doc string) schema.Attribute {
			return schema.StringAttribute{
				MarkdownDescription: doc,
				Optional:            true,
				Computed:            true,
				Default:             stringdefault.StaticString(defaultType),
				Validators:          []validator.String{stringvalidator.LengthAtLeast(1)},
				PlanModifiers:       []planmodifier.String{tfutil.KeepSpelling(strings.EqualFold)},
			}
		},
		wireField:   "application-type",
		commandOnly: insteadOfType,
		meaning:     func(m *resourceModel) any { return m.Type.ValueString() },
		submit:      func(m *resourceModel, s *api.Submission) { s.Type = m.Type.ValueString() },
		readBack:    func(m *resourceModel, from submitted) { m.Type = types.StringValue(cmp.Or(from.Type, defaultType)) },
		// Letter case runs no job again, but the adoption hash has always counted it.
		same: func(a, b *resourceModel) bool { return strings.EqualFold(a.Type.ValueString(), b.Type.ValueString()) },
	},
	{
		name:            "command",
		doc:             commandDoc + " Required, unless there is a `spark`, `flink` or `mapreduce` block." + replacesDoc,
		schema:          optionalString(),
		scheduleDoc:     commandDoc,
		scheduleSchema:  requiredString(),
		wireField:       "am-container-spec.commands",
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return m.Command.ValueString() },
		text:            true,
		submit:          func(m *resourceModel, s *api.Submission) { s.Launch.Commands.Command = m.Command.ValueString() },
		readBack:        func(m *resourceModel, from submitted) { m.Command = types.StringValue(from.Launch.Commands.Command) },
		needs: func(m *resourceModel) []requirement {
			plain := m.isCommand() && !m.isMaster() && !m.Master.IsUnknown()
			return []requirement{{plain, api.FeaturePlainCommands, "Running a plain command"}}
		},
	},
	{
		name: "environment",
		doc: "Environment variables of the job. An entry that is null is left out. " +
			"The values are stored in the state and can be read back from the server." + replacesDoc,
		schema:          stringMap,
		wireField:       "am-container-spec.environment",
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return tfutil.MapEntries(m.Environment) },
		text:            true,
		submit:          func(m *resourceModel, s *api.Submission) { s.Launch.Environment = tfutil.MapEntries(m.Environment) },
		readBack:        func(m *resourceModel, from submitted) { m.Environment = tfutil.MapOrNull(from.Launch.Environment) },
	},
	{
		name: "files",
		doc: "Text files to put in the working directory, by relative path, " +
			"as in `{ \"run.sh\" = file(\"run.sh\") }`. Shell scripts get Unix line ends, and other files arrive unchanged." + replacesDoc,
		schema:          stringMap,
		wireField:       "am-container-spec.files",
		commandOnly:     insteadOfFiles,
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return tfutil.MapEntries(m.Files) },
		text:            true,
		submit:          func(m *resourceModel, s *api.Submission) { s.Launch.Files = tfutil.MapEntries(m.Files) },
		readBack:        func(m *resourceModel, from submitted) { m.Files = tfutil.MapOrNull(from.Launch.Files) },
	},
	{
		name: "instances",
		doc: "How many copies of the command run, each in its own container. Each finds its number, from 1, in `YARN_SHELL_ID`. " +
			"The application succeeds if all exit with 0. Defaults to 1." + replacesDoc,
		schema:          positiveInt64(1),
		wireField:       "instances",
		commandOnly:     insteadOfInstances,
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return atLeastOne(m.Instances) },
		submit:          func(m *resourceModel, s *api.Submission) { s.Instances = int(atLeastOne(m.Instances)) },
		readBack:        func(m *resourceModel, from submitted) { m.Instances = types.Int64Value(int64(max(from.Instances, 1))) },
	},
	{
		name: "memory_mb",
		doc: "Memory of each instance, in megabytes. The scheduler rounds it up to a multiple of its smallest container. " +
			"Defaults to 256." + replacesDoc,
		schema:          positiveInt64(256),
		wireField:       "resource.memory",
		commandOnly:     insteadOfMemory,
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return atLeastOne(m.MemoryMB) },
		submit:          func(m *resourceModel, s *api.Submission) { s.Size.MemoryMB = atLeastOne(m.MemoryMB) },
		readBack:        func(m *resourceModel, from submitted) { m.MemoryMB = types.Int64Value(from.Size.MemoryMB) },
	},
	{
		name:            "vcores",
		doc:             "Virtual cores of each instance. Defaults to 1." + replacesDoc,
		schema:          positiveInt64(1),
		wireField:       "resource.vCores",
		commandOnly:     insteadOfVCores,
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return atLeastOne(m.VCores) },
		submit:          func(m *resourceModel, s *api.Submission) { s.Size.VCores = atLeastOne(m.VCores) },
		readBack:        func(m *resourceModel, from submitted) { m.VCores = types.Int64Value(from.Size.VCores) },
	},
	{
		name: "max_attempts",
		doc: "How many attempts the application gets when a node is lost or a master dies. " +
			"A command that fails by itself is not run again, but a framework's job may be. " +
			"On rmserver, a preempted instance runs again from the start " +
			"and uses no attempt; `disable_preemption` on the queue prevents that. Defaults to 1." + replacesDoc,
		schema:          positiveInt64(1),
		wireField:       "max-app-attempts",
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return atLeastOne(m.MaxAttempts) },
		submit:          func(m *resourceModel, s *api.Submission) { s.MaxAttempts = int(atLeastOne(m.MaxAttempts)) },
		readBack: func(m *resourceModel, from submitted) {
			m.MaxAttempts = types.Int64Value(int64(max(from.MaxAttempts, 1)))
		},
	},
	{
		name:      "tags",
		doc:       "Labels that lists can be filtered by. Letter case is ignored." + replacesDoc,
		schema:    stringSet(setvalidator.ValueStringsAre(tfutil.CheckedBy(validateOwnTag))),
		wireField: "application-tags",
		meaning:   func(m *resourceModel) any { return normalizedTags(m.Tags) },
		submit:    func(m *resourceModel, s *api.Submission) { s.Tags.Tag = tfutil.SetMembers(m.Tags) },
		readBack: func(m *resourceModel, from submitted) {
			m.Tags = tfutil.SetOrNull(slices.DeleteFunc(slices.Clone(from.Tags.Tag), isReservedTag))
		},
	},
	{
		name: "node_label",
		doc: "Run only on nodes with this label, which the queue must have access to. " +
			"Defaults to the queue's default label." + replacesDoc,
		schema:    optionalString(),
		wireField: "app-node-label-expression",
		meaning:   func(m *resourceModel) any { return m.NodeLabel.ValueString() },
		submit:    func(m *resourceModel, s *api.Submission) { s.NodeLabel = m.NodeLabel.ValueString() },
		readBack:  func(m *resourceModel, from submitted) { m.NodeLabel = tfutil.StringOrNull(from.NodeLabel) },
		// Hadoop does not say whether an imported application has its label from its queue.
		same: func(m, prior *resourceModel) bool {
			return m.NodeLabel.ValueString() == prior.NodeLabel.ValueString() || m.NodeLabel.IsNull() && !prior.knowsLaunch()
		},
	},
	{
		name: "master",
		doc: "A `master` block, which may be empty, declares that the command is an application master: " +
			"it registers with the resource manager, asks for its own containers and reports the outcome. " +
			"It counts against the queue's AM share. On Hadoop, `command` and `environment` are its launch context as they stand. " +
			"Adding, changing or removing the block submits a new application.",
		block:           optionalBlock(masterAttributes),
		wireField:       "am-container-spec.local-resources",
		commandOnly:     insteadOfMaster,
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return masterMeaning{m.isMaster(), m.localResources()} },
		submit: func(m *resourceModel, s *api.Submission) {
			s.Master = m.isMaster()
			s.Launch.LocalResources = m.localResources()
		},
		readBack: func(m *resourceModel, from submitted) {
			if from.Master {
				m.Master = masterBlockOf(from.Launch.LocalResources)
			}
		},
		needs: func(m *resourceModel) []requirement {
			return []requirement{
				{m.isMaster(), api.FeatureMasters, "Running a master"},
				{len(m.localResources()) > 0, api.FeatureLocalResources, "Fetching local resources"},
			}
		},
		scheduleDoc: "`master = {}` declares that the command is an application master, " +
			"as the block `master {}` of `yarn_application` does.",
		scheduleSchema: optionalObject(masterAttributes),
	},
	{
		name:        "locality",
		doc:         "Where the command would rather run. After the scheduler's locality delay it runs anywhere." + replacesDoc,
		schema:      optionalObject(localityAttributes),
		wireField:   "locality",
		commandOnly: insteadOfLocality,
		meaning:     func(m *resourceModel) any { return localityIn(m.Locality) },
		submit:      func(m *resourceModel, s *api.Submission) { s.Locality = localityIn(m.Locality) },
		readBack:    func(m *resourceModel, from submitted) { m.Locality = localityOrNull(from.Locality) },
		needs: func(m *resourceModel) []requirement {
			return []requirement{{tfutil.IsSet(m.Locality), api.FeatureLocality, "Preferring nodes or racks"}}
		},
	},
	{
		name: "submits_applications",
		doc: "Lets the command submit as its owner, by `rmserver run` or `spark-submit`. " +
			"What it submits is its child, and ends when it ends or times out. Defaults to false." + replacesDoc,
		schema: func(doc string) schema.Attribute {
			return schema.BoolAttribute{MarkdownDescription: doc, Optional: true}
		},
		wireField:   "submitsApplications",
		commandOnly: insteadOfChildren,
		meaning:     func(m *resourceModel) any { return m.SubmitsApplications.ValueBool() },
		submit:      func(m *resourceModel, s *api.Submission) { s.SubmitsApplications = m.SubmitsApplications.ValueBool() },
		readBack: func(m *resourceModel, from submitted) {
			if from.SubmitsApplications {
				m.SubmitsApplications = types.BoolValue(true)
			}
		},
		needs: func(m *resourceModel) []requirement {
			return []requirement{{m.SubmitsApplications.ValueBool(), api.FeatureChildren, "Submitting from a job"}}
		},
	},
	{
		name:          "triggers",
		doc:           "Any values, which stay in Terraform. Change one to run the job again.",
		schema:        stringMap,
		meaning:       func(m *resourceModel) any { return tfutil.MapEntries(m.Triggers) },
		text:          true,
		notInSchedule: true,
	},
	{
		// Only [resourceModel.request] submits the secrets, and their version stands for their meaning.
		name: SecretsAttribute,
		doc: "Further environment variables, which appear in no plan, state, log or reply of the server. " +
			"Terraform cannot see a change to them: raise `secret_environment_wo_version` to run the job with new values. " +
			"Needs Terraform 1.11.",
		schema: func(doc string) schema.Attribute {
			return schema.MapAttribute{
				MarkdownDescription: doc, ElementType: types.StringType, Optional: true, Sensitive: true, WriteOnly: true,
			}
		},
		wireField:   "am-container-spec.secret-environment",
		commandOnly: insteadOfSecrets,
		meaning:     func(*resourceModel) any { return nil },
		needs: func(m *resourceModel) []requirement {
			return []requirement{{len(tfutil.MapEntries(m.Secrets)) > 0, api.FeatureSecrets, "Keeping variables secret"}}
		},
		scheduleDoc: "Further environment variables, which appear in no plan, state, log or reply of the server. " +
			"Terraform cannot see a change to them: raise `secret_environment_wo_version` to send new values. Needs Terraform 1.11.",
	},
	{
		name: "secret_environment_wo_version",
		doc:  "A number that stands for the values of `secret_environment_wo`." + replacesDoc,
		schema: func(doc string) schema.Attribute {
			return schema.Int64Attribute{MarkdownDescription: doc, Optional: true}
		},
		meaning:     func(m *resourceModel) any { return m.SecretsVersion.ValueInt64Pointer() },
		commandOnly: insteadOfSecrets,
	},
	fileDigestsAttribute,
}, tfutil.MapEach(frameworkBlocks, (*frameworkBlock).attribute)...)

// atLeastOne returns a count, and 1 if it is null or unknown.
func atLeastOne(count types.Int64) int64 { return max(count.ValueInt64(), 1) }

// normalizedTags returns tags as servers keep them: in lower case, sorted and without repeats. It is nil for none.
func normalizedTags(set types.Set) []string {
	tags := tfutil.SetMembers(set)
	for i, tag := range tags {
		tags[i] = strings.ToLower(tag)
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
