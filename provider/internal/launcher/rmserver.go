package launcher

import (
	"context"
	"errors"
	"path"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// accessToRmserver gives a launcher a configuration and a credential of its own.
// The credential carries what no launcher can submit, so the job has that from the start.
func accessToRmserver(ctx context.Context, c *client.Client, job api.Submission) (Access, error) {
	env, err := c.HadoopEnv(ctx, api.HadoopCredentialRequest{Timeouts: job.Timeouts, GraceSeconds: job.GraceSeconds, Claim: job.Claim})
	if err != nil {
		return Access{}, err
	}
	return Access{
		ConfDir:  env.ConfDir,
		Property: func(string) string { return "" }, // a job's settings replace all those that are asked for
		CheckConfDir: func(context.Context, string) error {
			return errors.New("only the provider's has rmserver's credential")
		},
		Env:         env.Environ(inheritedEnvironment()),
		StagingArea: env.StagingArea + path.Join("/user", env.User),
		User:        env.User,
		privateDir:  env.Dir,
		release:     env.Close,
	}, nil
}
