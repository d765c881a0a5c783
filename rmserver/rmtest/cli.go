package rmtest

import (
	"context"
	"io"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/cli"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// version is what rmserver reports in a test, whether it is built or runs in the test's process.
const version = "0.0.0-test"

// Result is the outcome of a command.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a command of rmserver to its end, in the test's process.
func Run(tb testing.TB, args ...string) Result {
	tb.Helper()
	p := Launch(tb, "", args...)
	code := p.Wait()
	return Result{Code: code, Stdout: p.Stdout(), Stderr: p.Stderr()}
}

// MustRun is [Run] for a command that must succeed. It returns the standard output.
func MustRun(tb testing.TB, args ...string) string {
	tb.Helper()
	result := Run(tb, args...)
	if result.Code != 0 {
		tb.Fatalf("rmserver %q exited with %d: %s", args, result.Code, result.Stderr)
	}
	return result.Stdout
}

// Launch starts a command of rmserver, which is killed when the test ends. It runs
// binary (see [Build]), or inside the test's process if that is empty.
func Launch(tb testing.TB, binary string, args ...string) *rig.Process {
	tb.Helper()
	name := "rmserver"
	if len(args) > 0 {
		name += " " + args[0]
	}
	if binary != "" {
		return rig.Start(tb, name, append([]string{binary}, args...)...)
	}
	return rig.StartFunc(tb, name, func(ctx context.Context, stdout, stderr io.Writer) int {
		return cli.Run(ctx, version, args, stdout, stderr)
	})
}
