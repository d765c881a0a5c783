package hadoop

import (
	"context"
	"os/exec"
	"slices"
)

// RunSource prepares a JVM that compiles and runs one Java file with the jars of a release. It has no cluster and no configuration.
func RunSource(ctx context.Context, version, file string, args ...string) (*exec.Cmd, error) {
	r, err := resolve(ctx, version)
	if err != nil {
		return nil, err
	}
	return exec.CommandContext(ctx, r.java(), slices.Concat(r.jvmFlags(), []string{"-cp", r.jars(), file}, args)...), nil
}
