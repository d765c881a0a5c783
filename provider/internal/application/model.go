package application

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type Model struct {
	// A change to one of these takes a new application.
	Name        types.String `tfsdk:"name"`
	Type        types.String `tfsdk:"type"`
	Command     types.String `tfsdk:"command"`
	Environment types.Map    `tfsdk:"environment"`
	Files       types.Map    `tfsdk:"files"`
	Instances   types.Int64  `tfsdk:"instances"`
	MemoryMB    types.Int64  `tfsdk:"memory_mb"`
	VCores      types.Int64  `tfsdk:"vcores"`
	MaxAttempts types.Int64  `tfsdk:"max_attempts"`
	Tags        types.Set    `tfsdk:"tags"`
	NodeLabel   types.String `tfsdk:"node_label"`
	Locality    types.Object `tfsdk:"locality"`
	Master      types.List   `tfsdk:"master"`
	Triggers    types.Map    `tfsdk:"triggers"`

	// Secrets is null in every plan and state: see [configuredSecrets].
	Secrets        types.Map   `tfsdk:"secret_environment_wo"`
	SecretsVersion types.Int64 `tfsdk:"secret_environment_wo_version"`

	// These are changed in place. Null leaves the server's value alone.
	Queue    types.String    `tfsdk:"queue"`
	Priority types.Int32     `tfsdk:"priority"`
	Lifetime tfutil.Duration `tfsdk:"lifetime"`

	limitsModel

	// These say what Terraform does, and are only recorded.
	OnDestroy       types.String `tfsdk:"on_destroy"`
	OnCreateTimeout types.String `tfsdk:"on_create_timeout"`
	Rerun           types.String `tfsdk:"rerun"`
	AdoptionKey     types.String `tfsdk:"adoption_key"`
	WaitFor         types.String `tfsdk:"wait_for"`
	Timeouts        types.Object `tfsdk:"timeouts"`

	ID             types.String     `tfsdk:"id"`
	EffectiveQueue types.String     `tfsdk:"effective_queue"`
	SubmitTime     tfutil.Timestamp `tfsdk:"submit_time"`
	ExpiryTime     tfutil.Timestamp `tfsdk:"expiry_time"`
	LifetimeSource types.String     `tfsdk:"lifetime_source"`
	outcomeModel
}

// The values of rerun.
const (
	rerunNever       = "never"
	rerunIfForgotten = "if_forgotten"
)

// outcomeModel is how far an application has come.
type outcomeModel struct {
	State       types.String `tfsdk:"state"`
	FinalStatus types.String `tfsdk:"final_status"`
	EndReason   types.String `tfsdk:"end_reason"`
	ExitCode    types.Int64  `tfsdk:"exit_code"`
}

func outcomeOf(app api.App) outcomeModel {
	o := outcomeModel{State: tfutil.StringOrNull(app.State)}
	if app.State.Ended() {
		o.FinalStatus, o.EndReason = tfutil.StringOrNull(app.FinalStatus), tfutil.StringOrNull(endReason(app))
		if app.ExitCode != nil {
			o.ExitCode = types.Int64Value(int64(*app.ExitCode))
		}
	}
	return o
}

// endReason falls back on the final status where a server gives no reason.
func endReason(app api.App) api.EndReason {
	byStatus := map[api.FinalStatus]api.EndReason{
		api.StatusSucceeded: api.EndSucceeded, api.StatusFailed: api.EndFailed, api.StatusKilled: api.EndKilled,
	}
	return cmp.Or(app.EndReason, byStatus[app.FinalStatus], api.EndUnknown)
}

func (o *outcomeModel) ended() bool { return tfutil.IsSet(o.EndReason) }

// forget records that the server no longer knows the application, which has
// therefore ended. An outcome that was seen before stays.
func (o *outcomeModel) forget() {
	if !o.ended() {
		*o = outcomeModel{EndReason: tfutil.StringOrNull(api.EndUnknown)}
	}
}

// knowsLaunch is false from an import on Hadoop, which does not say what an application runs, until the first update.
func (m *Model) knowsLaunch() bool { return !m.Command.IsNull() }

// Submission builds the request. What is null or unknown is left out or given
// its least value, so that an incomplete configuration can be validated too.
func (m *Model) Submission(id string) api.Submission {
	s := api.Submission{
		ID:       id,
		Name:     m.Name.ValueString(),
		Type:     m.Type.ValueString(),
		Queue:    m.Queue.ValueString(),
		Priority: m.Priority.ValueInt32Pointer(),
		Launch: api.Launch{
			Commands:    api.Commands{Command: m.Command.ValueString()},
			Environment: tfutil.MapEntries(m.Environment),
			Files:       tfutil.MapEntries(m.Files),

			LocalResources: m.localResources(),
		},
		Tags:        api.Tags{Tag: tfutil.SetMembers(m.Tags)},
		Size:        api.Size{MemoryMB: max(m.MemoryMB.ValueInt64(), 1), VCores: max(m.VCores.ValueInt64(), 1)},
		Instances:   int(max(m.Instances.ValueInt64(), 1)),
		MaxAttempts: int(max(m.MaxAttempts.ValueInt64(), 1)),
		NodeLabel:   m.NodeLabel.ValueString(),
		Master:      m.IsMaster(),

		GraceSeconds: m.graceSeconds(),
	}
	nodes, _ := m.Locality.Attributes()["nodes"].(types.Set)
	racks, _ := m.Locality.Attributes()["racks"].(types.Set)
	s.Locality = api.Locality{Nodes: tfutil.SetMembers(nodes), Racks: tfutil.SetMembers(racks)}
	if tfutil.IsSet(m.Lifetime) {
		s.Timeouts.Timeout = []api.TimeoutSetting{totalSetting(api.Lifetime, m.Lifetime)}
	}
	for _, c := range m.clocks() {
		if c.limit.Parsed() > 0 {
			s.Timeouts.Timeout = append(s.Timeouts.Timeout, totalSetting(c.kind, *c.limit))
		}
	}
	return s
}

// request is [Model.Submission] as it is sent: with the secrets and the tags of an adoption key.
func (m *Model) request(id string, secrets map[string]string) api.Submission {
	s := m.Submission(id)
	s.Launch.Secrets = secrets
	if tfutil.IsSet(m.AdoptionKey) {
		s.Tags.Tag = append(s.Tags.Tag, m.keyTag(), m.jobTag())
	}
	return s
}

// FromSubmission is the reverse of [Model.Submission], for an import. The
// collections and objects of m must already have their types.
func (m *Model) FromSubmission(ctx context.Context, s api.Submission, app api.App) {
	m.ID = types.StringValue(app.ID)
	m.Name = types.StringValue(cmp.Or(s.Name, app.Name, app.ID)) // a configuration must give a name
	m.Type = types.StringValue(cmp.Or(s.Type, defaultApplicationType))
	m.Command = types.StringValue(s.Launch.Commands.Command)
	m.Environment, m.Files = tfutil.MapOrNull(s.Launch.Environment), tfutil.MapOrNull(s.Launch.Files)
	m.Instances, m.MaxAttempts = types.Int64Value(int64(max(s.Instances, 1))), types.Int64Value(int64(max(s.MaxAttempts, 1)))
	m.MemoryMB, m.VCores = types.Int64Value(s.Size.MemoryMB), types.Int64Value(s.Size.VCores)
	m.Tags, m.NodeLabel = tfutil.SetOrNull(slices.DeleteFunc(slices.Clone(s.Tags.Tag), isAdoptionTag)), tfutil.StringOrNull(s.NodeLabel)
	m.AdoptionKey, m.limitsModel = tfutil.StringOrNull(adoptionKeyIn(s.Tags.Tag)), limitsOf(app)
	m.WaitFor, m.Rerun = tfutil.StringOrNull(goalAccepted), tfutil.StringOrNull(rerunNever)
	m.OnDestroy, m.OnCreateTimeout = tfutil.StringOrNull(actionKill), tfutil.StringOrNull(actionKill)
	if len(s.Locality.Nodes)+len(s.Locality.Racks) > 0 {
		m.Locality = types.ObjectValueMust(m.Locality.AttributeTypes(ctx),
			map[string]attr.Value{"nodes": tfutil.SetOrNull(s.Locality.Nodes), "racks": tfutil.SetOrNull(s.Locality.Racks)})
	}
	if s.Launch.Commands.Command == "" { // see knowsLaunch
		m.Command, m.Instances, m.MaxAttempts, m.MemoryMB, m.VCores = types.StringNull(), types.Int64Null(), types.Int64Null(), types.Int64Null(), types.Int64Null()
	}
	if s.Master {
		m.Master = masterOf(ctx, s.Launch.LocalResources)
	}
	if s.Queue != "" {
		m.Queue = types.StringValue(app.Queue)
	}
	if s.Priority != nil {
		m.Priority = types.Int32Value(app.Priority)
	}
	m.observe(app)
	asked := slices.ContainsFunc(s.Timeouts.Timeout, func(t api.TimeoutSetting) bool { return t.Type == api.Lifetime })
	if d := deadlineOf(app); asked || (d != noDeadline && m.LifetimeSource.IsNull()) {
		m.Lifetime = d.lifetime(time.UnixMilli(app.StartedTime))
	}
}

// observe records the server's report in the computed attributes.
func (m *Model) observe(app api.App) {
	m.EffectiveQueue = tfutil.StringOrNull(app.Queue)
	m.SubmitTime = tfutil.TimestampOfMillis(app.StartedTime)
	m.ExpiryTime = deadlineOf(app).timestamp()
	m.LifetimeSource = tfutil.StringOrNull(app.Timeouts.Of(api.Lifetime).FromQueue)
	m.outcomeModel = outcomeOf(app)
}

// observeDrift records changes that others made to a live application. They go
// into the configured attributes, where a plan shows them and ignore_changes
// can hide them.
func (m *Model) observeDrift(app api.App, memo privateState) {
	if queue := memo.Queue.asRequested(app.Queue); tfutil.IsSet(m.Queue) && !namesQueue(m.Queue.ValueString(), queue) {
		m.Queue = types.StringValue(queue)
	}
	if tfutil.IsSet(m.Priority) {
		m.Priority = types.Int32Value(memo.Priority.asRequested(app.Priority))
	}
	if tfutil.IsSet(m.Lifetime) {
		m.Lifetime = memo.Deadline.asRequested(deadlineOf(app)).lifetime(time.UnixMilli(app.StartedTime))
	}
	m.observeLimits(app)
}

// launchChanges returns the attributes in which m asks for another job than
// prior ran, or may turn out to. It compares meanings: an empty map is no map.
func (m *Model) launchChanges(ctx context.Context, prior *Model, memo privateState) path.Paths {
	a, b := m.Submission(""), prior.Submission("")
	if !prior.knowsLaunch() {
		b.Launch, b.Instances, b.Size, b.MaxAttempts, b.Master = a.Launch, a.Instances, a.Size, a.MaxAttempts, a.Master
	}
	var changed path.Paths
	for _, c := range []struct {
		name    string
		planned attr.Value
		same    bool
	}{
		{"name", m.Name, a.Name == b.Name},
		{"type", m.Type, strings.EqualFold(a.Type, b.Type)},
		{"command", m.Command, a.Launch.Commands == b.Launch.Commands},
		{"environment", m.Environment, maps.Equal(a.Launch.Environment, b.Launch.Environment)},
		{"files", m.Files, maps.Equal(a.Launch.Files, b.Launch.Files)},
		{"instances", m.Instances, a.Instances == b.Instances},
		{"memory_mb", m.MemoryMB, a.Size.MemoryMB == b.Size.MemoryMB},
		{"vcores", m.VCores, a.Size.VCores == b.Size.VCores},
		{"max_attempts", m.MaxAttempts, a.MaxAttempts == b.MaxAttempts},
		{"tags", m.Tags, SameTags(m.Tags, prior.Tags)},
		{"node_label", m.NodeLabel, a.NodeLabel == b.NodeLabel},
		{"locality", m.Locality, slices.Equal(a.Locality.Nodes, b.Locality.Nodes) && slices.Equal(a.Locality.Racks, b.Locality.Racks)},
		{"master", m.Master, a.Master == b.Master && maps.Equal(a.Launch.LocalResources, b.Launch.LocalResources)},
	} {
		if !c.same || !tfutil.IsFullyKnown(ctx, c.planned) {
			changed.Append(path.Root(c.name))
		}
	}
	if !memo.Imported && (!maps.Equal(tfutil.MapEntries(m.Triggers), tfutil.MapEntries(prior.Triggers)) || !tfutil.IsFullyKnown(ctx, m.Triggers)) {
		changed.Append(path.Root("triggers"))
	}
	if !memo.Imported && !m.SecretsVersion.Equal(prior.SecretsVersion) {
		changed.Append(path.Root("secret_environment_wo_version"))
	}
	return changed
}

// The waits that the timeouts block leaves open.
const (
	defaultWaitTimeout   = time.Hour        // on top of the job's own limits, so that it never cuts one short
	defaultDeleteTimeout = 10 * time.Minute // on top of the grace period
)

// timeout returns the limit on an operation, or 0 if there is none.
func (m *Model) timeout(operation string) time.Duration {
	if v, ok := m.Timeouts.Attributes()[operation].(tfutil.Duration); ok && tfutil.IsSet(v) {
		return v.Parsed()
	}
	if operation == "delete" {
		return m.grace() + defaultDeleteTimeout
	}
	return max(m.Lifetime.Parsed(), m.QueueTimeout.Parsed()+m.RunTimeout.Parsed()) + m.grace() + defaultWaitTimeout
}

func SameTags(a, b types.Set) bool {
	folded := func(tags types.Set) map[string]bool {
		set := map[string]bool{}
		for _, tag := range tfutil.SetMembers(tags) {
			set[strings.ToLower(tag)] = true
		}
		return set
	}
	return maps.Equal(folded(a), folded(b))
}
