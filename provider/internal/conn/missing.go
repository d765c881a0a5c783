package conn

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ProblemDescription describes the attribute problem of a data source that reads one application.
const ProblemDescription = "Set if the server does not know the application, as after it has left the history, " +
	"or if Hadoop's ACLs hide all that was asked for. The other results are then null, and the read warns. Null otherwise."

// ReadFailed is for a data source that could not read the application in its attribute application_id.
// An application that the server has forgotten or hides gives a problem and a warning: an error would fail
// every later plan, and the destroy. Any other failure is an error.
func (c *Connection) ReadFailed(id string, err error) (problem types.String, diags diag.Diagnostics) {
	at := path.Root("application_id")
	var summary, cause string
	switch {
	case api.CodeOf(err) == api.CodeNotFound:
		summary = "The application is not known"
		cause = fmt.Sprintf("The resource manager does not know %s: it has left the history, or the id is wrong.", id)
	case errors.Is(err, api.ErrHidden):
		summary, cause = "The application is hidden", tfutil.Sentence(err.Error())
	default:
		return types.StringNull(), diag.Diagnostics{tfutil.APIErrorAt(at, "Cannot read "+id, tfutil.WithoutField(err))}
	}
	c.NoteMissingData()
	diags.AddAttributeWarning(at, summary, cause+"\n\nThe results of this data source are null, except for problem.")
	return types.StringValue(cause), diags
}

// NoteMissingData records that a data source gives null for something that the cluster has stopped keeping.
func (c *Connection) NoteMissingData() { c.missingData.Store(true) }

// HasMissingData reports whether that has happened in this run of Terraform.
func (c *Connection) HasMissingData() bool { return c.missingData.Load() }
