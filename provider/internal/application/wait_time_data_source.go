package application

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type waitTimeModel struct {
	ApplicationID string       `tfsdk:"application_id"`
	Problem       types.String `tfsdk:"problem"`
	tfutil.WaitTimes
	Attempts []attemptWaitTimeModel `tfsdk:"attempts"`
}

type attemptWaitTimeModel struct {
	ID string `tfsdk:"id"`
	tfutil.WaitTimes
}

// NewWaitTimeDataSource returns the data source yarn_application_wait_time.
func NewWaitTimeDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[waitTimeModel]{
		Name:   "application_wait_time",
		Schema: waitTimeSchema(),
		Needs:  api.FeatureWaitTimes,
		Read:   readWaitTime,
	})
}

func waitTimeSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads how long an application has waited for containers (YARN-4314), summed over its attempts. " +
			"A wait that is still going on counts up to the moment of the read, and so does time while the server was down.",
		Attributes: tfutil.WithWaitTimes(map[string]schema.Attribute{
			"application_id": applicationIDInput(),
			"problem":        tfutil.ComputedString(conn.ProblemDescription),
			"attempts": schema.ListNestedAttribute{
				MarkdownDescription: "The same figures for each attempt, oldest first.",
				Computed:            true,
				NestedObject: schema.NestedAttributeObject{
					Attributes: tfutil.WithWaitTimes(map[string]schema.Attribute{"id": tfutil.ComputedString("The attempt's id.")}),
				},
			},
		}),
	}
}

func readWaitTime(ctx context.Context, c *conn.Connection, m *waitTimeModel) (diags diag.Diagnostics) {
	wait, err := c.AppWait(ctx, m.ApplicationID)
	if err != nil {
		m.Problem, diags = c.ReadFailed(m.ApplicationID, err)
		return diags
	}
	m.WaitTimes, m.Attempts = tfutil.WaitTimesOf(wait.Wait), make([]attemptWaitTimeModel, len(wait.Attempts))
	for i, a := range wait.Attempts {
		m.Attempts[i] = attemptWaitTimeModel{a.ID, tfutil.WaitTimesOf(a.Wait)}
	}
	return nil
}
