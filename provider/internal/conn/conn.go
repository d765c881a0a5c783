// Package conn connects the resources and data sources of one provider block to its
// cluster, and tells them what that cluster can do. It holds none of their state: a package
// whose resources share some wraps the [Connection] in a type of its own.
package conn

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/admission"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// Connection is the client of one provider block.
//
// It has no client while that block holds unknown values, which happens only
// in a plan. So Read and ModifyPlan of a resource ask [Connection.Known] and
// make do without the server, and Read of a data source asks [Connection.Ready].
type Connection struct {
	*client.Client
	// Admission foresees what the server would refuse. Terraform configures the provider anew for each plan.
	Admission *admission.Checker
	// unknown names the provider's attributes that keep it from having a client.
	unknown []string
	// missingData is the one thing that data sources tell resources; see [Connection.NoteMissingData].
	missingData atomic.Bool
}

// New returns the connection of a provider block whose values are all known.
func New(c *client.Client) *Connection { return &Connection{Client: c, Admission: admission.New(c)} }

// Unknown returns the connection of a provider block in which the named attributes are not known yet.
func Unknown(attributes []string) *Connection {
	return &Connection{Admission: admission.New(nil), unknown: attributes}
}

// Known reports whether there is a server to ask.
func (c *Connection) Known() bool { return c.Client != nil }

// Ready is [Connection.Known] for a caller that cannot do without the server: it
// adds the error. Terraform lets no data source answer with unknown values, and
// a placeholder would be planned with as if it were true.
func (c *Connection) Ready(diags *diag.Diagnostics) bool {
	if !c.Known() {
		diags.AddError("The cluster is not known yet",
			fmt.Sprintf("The yarn provider's %s will be known only after apply, so nothing can be read now.\n\n"+
				"Give a data source depends_on for the resource that supplies that, which moves its read to the apply. "+
				"Otherwise apply that resource first, with -target.", strings.Join(c.unknown, " and ")))
	}
	return c.Known()
}
