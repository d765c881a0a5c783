package hadoop

import (
	"context"
	"net"
	"path/filepath"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
)

const (
	federation = "yarn.federation."
	router     = "yarn.router."
)

// configureFederation makes the cluster the one sub-cluster, named "east", of a federation whose state is in ZooKeeper.
func (c *Cluster) configureFederation(context.Context) error {
	if !c.options.Router {
		return nil
	}
	keys := c.conf.yarn
	for _, key := range []string{"hadoop.zk.address", router + "webapp.address", router + "clientrm.address", router + "rmadmin.address"} {
		address, err := freeport.Address()
		if err != nil {
			return err
		}
		keys[key] = address
	}
	keys[rm+"cluster-id"] = "east"
	keys[federation+"enabled"] = "true"
	keys[federation+"failover.enabled"] = "false"
	keys[federation+"cache-ttl.secs"] = "0"
	keys[federation+"state-store.class"] = "org.apache.hadoop.yarn.server.federation.store.impl.ZookeeperFederationStateStore"
	keys[federation+"state-store.heartbeat.initial-delay"] = "0s"
	keys[federation+"state-store.heartbeat-interval-secs"] = "1"
	keys[router+"webapp.interceptor-class.pipeline"] = "org.apache.hadoop.yarn.server.router.webapp.FederationInterceptorREST"
	c.RouterURL = "http://" + keys[router+"webapp.address"]

	host, port, err := net.SplitHostPort(keys["hadoop.zk.address"])
	if err != nil {
		return err
	}
	settings := filepath.Join(c.Dir, "zoo.cfg")
	lines := []string{"clientPortAddress=" + host, "clientPort=" + port, "dataDir=zookeeper", "admin.enableServer=false"}
	if err := writeFile(settings, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return c.startHelper("zookeeper", c.javaArgs(c.release.jars(), "org.apache.zookeeper.server.ZooKeeperServerMain", settings))
}

// startRouter returns once the Router knows of the sub-cluster.
func (c *Cluster) startRouter(ctx context.Context) error {
	if !c.options.Router {
		return nil
	}
	own, err := fetchJars(ctx, "router", hadoopArtifact("yarn-server-router", c.Version).alone())
	if err != nil {
		return err
	}
	classPath := strings.Join([]string{c.release.jars(), own.jars(), c.ConfDir}, ":")
	if err := c.startHelper("router", c.javaArgs(classPath, "org.apache.hadoop.yarn.server.router.Router")); err != nil {
		return err
	}
	return c.await(ctx, "the Router knows of the sub-cluster", func() bool {
		var reply struct{ SubCluster any }
		return c.get(ctx, c.RouterURL+"/ws/v1/cluster/info", &reply) && reply.SubCluster != nil
	})
}
