package schedule

import (
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// nameCheck tells a plan which names a new schedule cannot have. The zero value is ready for use.
type nameCheck struct {
	// inState holds the names that the Terraform state has. Terraform plans the
	// replacement of a tainted schedule as a new one, whose name is then not in the way.
	inState sync.Map
	// planned holds the names of the schedules that the plan creates.
	planned sync.Map

	ownersOnce sync.Once
	owners     map[string]string // of the server's schedules, by name
}

// warnOfTakenName warns of a name that a schedule on the server has. It lists them once, however many are planned.
func (c *Connection) warnOfTakenName(ctx context.Context, name string, diags *diag.Diagnostics) {
	if _, ours := c.names.inState.Load(name); ours {
		return
	}
	c.names.ownersOnce.Do(func() {
		schedules, _ := c.Schedules(ctx) // what needs the server will report a failure
		c.names.owners = map[string]string{}
		for _, s := range schedules {
			if s.Status != nil {
				c.names.owners[s.Name] = s.Status.User
			}
		}
	})
	if owner, taken := c.names.owners[name]; taken {
		diags.AddAttributeWarning(path.Root("name"), "The schedule already exists",
			fmt.Sprintf("The server has a schedule named %q, of user %s, so the apply will fail. %s", name, owner, takenNameRemedy(name)))
	}
}

// warnOfRepeatedName warns the second of two new schedules with one name.
func (c *Connection) warnOfRepeatedName(name string, diags *diag.Diagnostics) {
	if _, repeated := c.names.planned.LoadOrStore(name, true); repeated {
		diags.AddAttributeWarning(path.Root("name"), "Two schedules have one name",
			fmt.Sprintf("The plan creates another schedule named %q, so the apply will fail. Give each its own name.", name))
	}
}

func takenNameRemedy(name string) string {
	return "Choose another name, or manage that one:\n\n  terraform import yarn_schedule.<label> " + name
}
