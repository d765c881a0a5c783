// Package provider is the Terraform provider for rmserver and Apache Hadoop YARN.
//
// It reaches a cluster only through package client. Errors in a plan come from
// the configuration and from the server's features alone: a check against live
// state warns at plan and fails at apply, since the same apply may change that
// state. No planned value depends on the clock.
package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/application"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/cluster"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/queue"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/schedule"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// New returns a constructor of the provider, which reports the given version.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return &yarnProvider{version: version} }
}

type yarnProvider struct{ version string }

var (
	_ provider.ProviderWithListResources = (*yarnProvider)(nil)
	_ provider.ProviderWithFunctions     = (*yarnProvider)(nil)
)

func (p *yarnProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "yarn", p.version
}

func (p *yarnProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages the queues, applications, deadlines and schedules of a YARN cluster, and reads why and for " +
			"how long applications wait.",
		Attributes: providerAttributes(),
	}
}

// Configure sends nothing, so a configuration that uses no resource needs no server.
func (p *yarnProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	c, launchers := p.connect(ctx, req, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	if !c.Known() && req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
	}
	data := conn.ProviderData{c, application.Connect(c, launchers), schedule.Connect(c), queue.Connect(c)}
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData = data, data, data
}

// connect returns no connection if it adds an error, and no launchers unless the connection is known.
func (p *yarnProvider) connect(
	ctx context.Context, req provider.ConfigureRequest, diags *diag.Diagnostics,
) (*conn.Connection, *launcher.Launchers) {
	// The environment must not stand in for a value that is not known yet: it may name another cluster.
	if !req.Config.Raw.IsFullyKnown() {
		return conn.Unknown(unknownAttributes(ctx, req.Config, diags)), nil
	}
	cfg, homes := clientConfig(ctx, req.Config, diags).WithEnvironment(), launcherHomes(ctx, req.Config, diags)
	if diags.HasError() {
		return nil, nil
	}
	cfg.UserAgent = fmt.Sprintf("terraform-provider-yarn/%s Terraform/%s", p.version, req.TerraformVersion)
	cfg.Wrap = withLogging
	c, err := client.New(cfg)
	if err != nil {
		diags.AddError("Cannot configure the yarn provider", tfutil.Sentence(err.Error()))
		return nil, nil
	}
	return conn.New(c), launcher.New(homes, launcher.ClusterOf(c, cfg))
}

func (p *yarnProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		application.NewResource, application.NewTimeoutResource, schedule.NewResource,
		queue.NewResource, queue.NewTreeResource, queue.NewSchedulerSettingsResource, cluster.NewHeartbeatPolicyResource,
	}
}

func (p *yarnProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		application.NewDataSource, application.NewWaitTimeDataSource, application.NewDiagnosisDataSource,
		application.NewApplicationsDataSource, application.NewLogsDataSource, schedule.NewDataSource,
		cluster.NewDataSource, cluster.NewNodesDataSource, cluster.NewQueueDataSource, cluster.NewQueueWaitTimeDataSource,
		cluster.NewActivitiesDataSource,
	}
}

// Functions serves Terraform from 1.8. An older one never asks.
func (p *yarnProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{queue.NewXMLFunction, p.newNamesFunction}
}

// ListResources serves terraform query. A CLI that is too old for it never asks.
func (p *yarnProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{application.NewList, queue.NewList}
}
