package launcher

import (
	"context"
	"os"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// Cluster is where launchers submit their jobs, and as whom. No method starts a JVM.
type Cluster interface {
	// Endpoints returns the addresses at which the provider reaches the cluster.
	Endpoints() ([]string, error)
	// User returns the owner of the applications that launchers submit.
	User(ctx context.Context) (string, error)
	// Access returns what one launcher needs to submit job. It fails unless that launcher would reach
	// the provider's cluster as the provider's user.
	Access(ctx context.Context, job api.Submission) (Access, error)
}

// ClusterOf returns the cluster that c talks to, where config is what c was made from.
// It asks which server that is only when a launcher needs it.
func ClusterOf(c *client.Client, config client.Config) Cluster {
	return eitherServer{Cluster: OnHadoop(c, config), client: c}
}

// eitherServer is the Hadoop that it embeds, unless the server turns out to be rmserver. The endpoints are the same for both.
type eitherServer struct {
	Cluster
	client *client.Client
}

func (e eitherServer) User(ctx context.Context) (string, error) {
	switch capabilities, err := e.client.Capabilities(ctx); {
	case err != nil:
		return "", err
	case capabilities.Kind == api.ServerHadoop:
		return e.Cluster.User(ctx)
	}
	caller, err := e.client.Caller(ctx)
	return caller.User, err
}

func (e eitherServer) Access(ctx context.Context, job api.Submission) (Access, error) {
	switch capabilities, err := e.client.Capabilities(ctx); {
	case err != nil:
		return Access{}, err
	case capabilities.Kind == api.ServerHadoop:
		return e.Cluster.Access(ctx, job)
	}
	return accessToRmserver(ctx, e.client, job)
}

// Access is the configuration and identity that one launcher runs with.
type Access struct {
	// ConfDir is the absolute path of Hadoop's configuration.
	ConfDir string
	// Property returns any of its settings, or "" for one that it leaves to Hadoop's default.
	Property func(key string) string
	// CheckConfDir fails unless another directory of configuration names the same cluster.
	CheckConfDir func(ctx context.Context, dir string) error

	// Env is the launcher's whole environment.
	Env []string
	// Keytab, if set, can replace the ticket that Env names, for a launcher that may outlast that.
	Keytab string

	// StagingArea, if set, is the URL at which the cluster itself takes the files of User's jobs.
	StagingArea, User string

	// privateDir holds the files that Env names and that are for this launcher alone. It may be "".
	privateDir string
	// release, if set, ends the launcher's credential and removes privateDir.
	release func() error
}

// Close removes the ticket cache or the credential that was made for the launcher. Call it when that has ended.
func (a Access) Close() error {
	if a.release != nil {
		return a.release()
	}
	return os.RemoveAll(a.privateDir)
}
