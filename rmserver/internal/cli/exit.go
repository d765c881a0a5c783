package cli

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The exit codes. The guide to the command line lists them.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitNotFound    = 3
	exitDenied      = 4
	exitUnreachable = 5
	exitRefused     = 6
	exitInterrupted = 130
)

// usageError is a mistake in the arguments.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitError is an error with an explicit exit code.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// errReported is a failure that the command has already reported.
var errReported = errors.New("already reported")

func exitCode(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.code
	}
	switch api.CodeOf(err) {
	case "":
	case api.CodeNotFound, api.CodeUnknownQueue:
		return exitNotFound
	case api.CodeUnauthenticated, api.CodeForbidden:
		return exitDenied
	case api.CodeUnavailable, api.CodeNodeUnreachable:
		return exitUnreachable
	case api.CodeInternal:
		return exitFailed
	default:
		return exitRefused
	}
	switch {
	case errors.As(err, new(usageError)):
		return exitUsage
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.As(err, new(*net.OpError)):
		return exitUnreachable
	}
	return exitFailed
}

// notFoundHint is the key of a command's annotation that names the command to suggest
// after a "not found" error. The default is the one that lists applications.
const notFoundHint = "next"

// hint returns the command to try after err, as a suffix for the error message, or "".
func hint(cmd *cobra.Command, err error) string {
	if errors.As(err, new(usageError)) {
		return " (see " + cmd.CommandPath() + " --help)"
	}
	switch api.CodeOf(err) {
	case api.CodeNotFound:
		if next, ok := cmd.Annotations[notFoundHint]; ok {
			return " (try: " + next + ")"
		}
		return " (try: rmserver application -list -appStates ALL)"
	case api.CodeUnknownQueue, api.CodeQueueStopped, api.CodeQueueFull, api.CodeOverQueueLimit:
		return " (try: rmserver queue)"
	case api.CodeOverBudget:
		return " (try: rmserver application -list)"
	case api.CodeUnauthenticated:
		// A refusal that names no exception comes from a gateway or from Hadoop's login filter, and has its own remedy.
		if e, _ := errors.AsType[*api.Error](err); e.Exception != "" {
			return " (try: " + cmd.CommandPath() + " --token-file FILE)"
		}
	case api.CodeNodeUnreachable:
		return " (try: rmserver node list)"
	case api.CodeNoRoute:
		return " (check that --server names a resource manager, and behind a gateway --base-path)"
	}
	return ""
}
