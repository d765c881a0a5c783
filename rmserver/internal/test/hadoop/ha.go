package hadoop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

var haIDs = []string{"rm1", "rm2"}

// addHAManagers declares two ResourceManagers that share their state through files. Neither
// takes over by itself, so a test decides for how long there is no active one.
func (c *Cluster) addHAManagers() error {
	keys := c.conf.yarn
	keys[rm+"ha.enabled"] = "true"
	keys[rm+"ha.rm-ids"] = strings.Join(haIDs, ",")
	keys[rm+"ha.automatic-failover.enabled"] = "false"
	keys[rm+"cluster-id"] = "local"
	keys[rm+"recovery.enabled"] = "true"
	keys[rm+"store.class"] = "org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore"
	keys[rm+"fs.state-store.uri"] = "file://" + filepath.Join(c.Dir, "state")
	keys[rm+"work-preserving-recovery.scheduling-wait-ms"] = "0"
	if !c.options.FileStore {
		keys["yarn.scheduler.configuration.store.class"] = "fs"
		keys["yarn.scheduler.configuration.fs.path"] = "file://" + filepath.Join(c.Dir, "queues")
	}
	for _, id := range haIDs {
		keys[rm+"hostname."+id] = loopback
		if err := c.addAddresses("." + id); err != nil {
			return err
		}
		c.addManager(id, rm+"ha.id="+id)
	}
	return nil
}

func (c *Cluster) activateFirst(ctx context.Context) error {
	if !c.options.HA {
		return nil
	}
	for _, url := range c.URLs {
		if err := c.awaitStandby(ctx, url); err != nil {
			return err
		}
	}
	return c.Activate(ctx, 0)
}

// Activate has a standby of [Options.HA] take over, and makes it the cluster's URL.
// The other must be dead, or a standby too.
func (c *Cluster) Activate(ctx context.Context, manager int) error {
	if !c.options.HA {
		return errors.New("the cluster has no standby; start it with the option HA")
	}
	if err := c.awaitStandby(ctx, c.URLs[manager]); err != nil {
		return err
	}
	transition := c.Command(ctx, c.Yarn, "rmadmin", "-transitionToActive", "--forceactive", haIDs[manager])
	if out, err := transition.CombinedOutput(); err != nil {
		return fmt.Errorf("activating %s: %w\n%s", haIDs[manager], err, out)
	}
	c.URL = c.URLs[manager]
	return nil
}

func (c *Cluster) awaitStandby(ctx context.Context, url string) error {
	return c.await(ctx, url+" is a standby", func() bool {
		var reply struct {
			ClusterInfo struct{ State, HAState string }
		}
		return c.get(ctx, url+"/ws/v1/cluster/info", &reply) &&
			reply.ClusterInfo.State == "STARTED" && reply.ClusterInfo.HAState == "STANDBY"
	})
}
