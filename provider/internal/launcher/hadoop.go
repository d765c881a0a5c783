package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// hadoop is the [Cluster] of a provider that talks to Apache Hadoop YARN. Launchers use the user's own configuration of it.
type hadoop struct {
	config client.Config
	client *client.Client

	mu      sync.Mutex
	checked *checkedConf // nil until a check has succeeded
}

// checkedConf is a configuration that names the provider's cluster, and the user whom launchers act as there.
type checkedConf struct {
	*client.HadoopConf
	dir, user string
}

// OnHadoop returns the cluster that c talks to, where config is what c was made from. It reads and sends nothing.
func OnHadoop(c *client.Client, config client.Config) Cluster {
	return &hadoop{config: config, client: c}
}

func (h *hadoop) User(ctx context.Context) (string, error) {
	conf, err := h.check(ctx)
	if err != nil {
		return "", err
	}
	return conf.user, nil
}

func (h *hadoop) Access(ctx context.Context, _ api.Submission) (Access, error) {
	conf, err := h.check(ctx)
	if err != nil {
		return Access{}, err
	}
	access := Access{
		ConfDir: conf.dir, Property: conf.Get, CheckConfDir: h.checkConfDir,
		// Spark reads both directories, and Flink either.
		Env: append(inheritedEnvironment(), "HADOOP_CONF_DIR="+conf.dir, "YARN_CONF_DIR="+conf.dir),
	}
	if !usesKerberos(conf.HadoopConf) {
		access.Env = append(access.Env, "HADOOP_USER_NAME="+conf.user)
		return access, nil
	}
	if err := h.addKerberos(ctx, &access); err != nil {
		return Access{}, errors.Join(err, access.Close())
	}
	return access, nil
}

// check does its work until it has succeeded once.
func (h *hadoop) check(ctx context.Context) (*checkedConf, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.checked != nil {
		return h.checked, nil
	}
	dir, err := h.confDir()
	if err != nil {
		return nil, err
	}
	conf, err := h.readConfOfSameCluster(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("the launcher cannot use the Hadoop configuration in %s: %w. To use another, %s", dir, err, confDirRemedy)
	}
	user, err := h.launcherUser(ctx, conf)
	if err != nil {
		return nil, err
	}
	h.checked = &checkedConf{HadoopConf: conf, dir: dir, user: user}
	return h.checked, nil
}

const confDirRemedy = "set the provider's hadoop_conf_dir to the directory with this cluster's core-site.xml and yarn-site.xml"

func (h *hadoop) confDir() (string, error) {
	dir := cmp.Or(h.config.HadoopConfDir, api.UnixText(os.Getenv("HADOOP_CONF_DIR")), api.UnixText(os.Getenv("YARN_CONF_DIR")))
	if dir == "" {
		return "", errors.New("a launcher finds the cluster through Hadoop's configuration, and none is given; " +
			confDirRemedy + ", or set HADOOP_CONF_DIR")
	}
	return filepath.Abs(dir)
}
