// Package queue manages the scheduler's configuration: yarn_queue, yarn_queue_tree,
// yarn_scheduler_settings, and the function that renders them as capacity-scheduler.xml.
package queue

import (
	"sync"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
)

// Connection is a provider block's connection, with the state that its queue resources share.
type Connection struct {
	*conn.Connection

	writeLock writeLock
	confCache confCache
	// unplanned holds the resources that have been refreshed and not yet planned. See [configResource.replacesTainted].
	unplanned sync.Map
}

// Connect returns this package's element of the [conn.ProviderData].
func Connect(c *conn.Connection) *Connection { return &Connection{Connection: c} }
