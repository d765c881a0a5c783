// Package schedule is the resource and the data source yarn_schedule.
package schedule

import (
	"sync"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
)

// Connection is a provider block's connection, with the state that its schedules share.
type Connection struct {
	*conn.Connection

	// creating is held from the check that a schedule does not exist until its write,
	// so that the second of two resources with one name is refused.
	creating sync.Mutex
	names    nameCheck
}

// Connect returns this package's element of the [conn.ProviderData].
func Connect(c *conn.Connection) *Connection { return &Connection{Connection: c} }
