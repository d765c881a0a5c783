package launcher

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Check returns what would make [Launchers.Prepare] fail for every job of a framework: a missing
// launcher or Java, another cluster's configuration, or no login. It starts no JVM.
func (l *Launchers) Check(ctx context.Context, name Framework) error {
	if _, err := l.Find(name); err != nil {
		return err
	}
	access, err := l.cluster.Access(ctx, api.Submission{})
	if err != nil {
		return err
	}
	return access.Close()
}
