package conn

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// DataSource describes a data source whose attributes are the fields of M.
type DataSource[M any] struct {
	// Name is the type's name without the provider's, such as "cluster".
	Name   string
	Schema schema.Schema
	// Needs, if set, is a feature without which the read is refused.
	Needs api.Feature
	// Validate, if set, checks the inputs together. Some of them may be unknown.
	Validate func(m *M) diag.Diagnostics
	// Read gets m with the configured inputs, and fills in the outputs.
	Read func(ctx context.Context, c *Connection, m *M) diag.Diagnostics
}

// NewDataSource returns the data source that spec describes.
func NewDataSource[M any](spec DataSource[M]) datasource.DataSource {
	return &dataSource[M]{spec: spec}
}

type dataSource[M any] struct {
	spec DataSource[M]
	conn *Connection
}

var (
	_ datasource.DataSourceWithConfigure      = (*dataSource[struct{}])(nil)
	_ datasource.DataSourceWithValidateConfig = (*dataSource[struct{}])(nil)
)

func (d *dataSource[M]) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + d.spec.Name
}

func (d *dataSource[M]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.spec.Schema
}

func (d *dataSource[M]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.conn = find[*Connection](req.ProviderData)
}

func (d *dataSource[M]) ValidateConfig(
	ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	if d.spec.Validate != nil {
		m := decode[M](ctx, req.Config, &resp.Diagnostics)
		resp.Diagnostics.Append(d.spec.Validate(m)...)
	}
}

func (d *dataSource[M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	m := decode[M](ctx, req.Config, diags)
	if d.conn.Ready(diags) && d.spec.Needs != "" {
		diags.Append(d.conn.Require(ctx, d.spec.Needs, path.Empty(), "yarn_"+d.spec.Name)...)
	}
	if diags.HasError() {
		return
	}
	diags.Append(d.spec.Read(ctx, d.conn, m)...)
	if !diags.HasError() {
		diags.Append(resp.State.Set(ctx, m)...)
	}
}

// decode reads a configuration. The outputs are null there, so a field that cannot hold null is left zero.
func decode[M any](ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) *M {
	var object types.Object
	var m M
	diags.Append(config.Get(ctx, &object)...)
	diags.Append(object.As(ctx, &m, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true})...)
	return &m
}
