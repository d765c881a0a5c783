package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// printedCredentialValidity is how long the variables last that hadoop-env prints, since nothing renews their credential.
const printedCredentialValidity = 8 * time.Hour

func hadoopEnvCommand() *cobra.Command {
	var (
		timeouts timeoutFlags
		validFor time.Duration
	)
	cmd := &cobra.Command{
		Use:   "hadoop-env [flags] [-- COMMAND [ARG...]]",
		Short: "Run spark-submit, or any other Hadoop client, against the server",
		Long: `Run spark-submit, or any other Hadoop client, against the server.

The command gets a configuration and a credential with your rights, which lasts
until it ends. Signals are passed on to it, and its exit status is returned.

Without a command, this prints the variables for a shell to evaluate.`,
		Example: `  rmserver hadoop-env -- spark-submit --master yarn --deploy-mode cluster etl.py
  rmserver hadoop-env --lifetime 2h -- hadoop jar wordcount.jar file:///data/in file:///data/out
  eval "$(rmserver hadoop-env)"`,
	}
	connectionFlags(cmd)
	timeouts.register(cmd)
	durationVar(cmd, &validFor, "valid-for", printedCredentialValidity, "without a command, how long the credential lasts; at most 24h")
	cmd.Flags().SetInterspersed(false)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := api.HadoopCredentialRequest{Timeouts: timeouts.settings()}
		switch {
		case len(args) > 0 && cmd.Flags().Changed("valid-for"):
			return usagef("a command's credential lasts as long as it runs; remove --valid-for, or give --lifetime to limit its jobs")
		case validFor < time.Second || validFor > api.MaxCredentialValidity:
			return usagef("--valid-for is out of range; give 1s to 24h, or give a command, whose credential lasts as long as it runs")
		case len(args) == 0:
			request.ValidSeconds = int64(validFor.Seconds())
		}
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		env, err := c.HadoopEnv(cmd.Context(), request)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return printHadoopEnv(cmd, env)
		}
		runErr := runInHadoopEnv(cmd, env, args)
		if err := env.Close(); err != nil {
			cmd.PrintErrf("rmserver: warning: cannot clean up after the command: %s\n", escapeControls(oneLine(err)))
		}
		return runErr
	}
	return cmd
}

func printHadoopEnv(cmd *cobra.Command, env *client.HadoopEnv) error {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env.Variables)) {
		script.WriteString("export " + name + "=" + shellQuote(env.Variables[name]) + "\n")
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), script.String()); err != nil {
		return errors.Join(err, env.Close())
	}
	cmd.PrintErrf("The credential of user %s ends at %s.\n", env.User, api.FormatInstant(env.Expiry))
	return nil
}

// runInHadoopEnv runs a command to its end. Its failure has the exit code that a shell would give.
func runInHadoopEnv(cmd *cobra.Command, env *client.HadoopEnv, args []string) error {
	const notExecutable, notFound, signalled = 126, 127, 128

	child := exec.CommandContext(cmd.Context(), args[0], args[1:]...)
	// A signal ends the context. That keeps the command from starting, but once it runs it decides for itself.
	child.Cancel = nil
	child.Env = env.Environ(os.Environ())
	child.Stdin, child.Stdout, child.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	err := runWithSignals(child)

	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return exitError{fmt.Errorf("cannot find %s; put it on PATH, or give its path", args[0]), notFound}
	case !ran:
		return exitError{fmt.Errorf("cannot run %s: %w", args[0], err), notExecutable}
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitError{errReported, signalled + int(status.Signal())}
	}
	return exitError{errReported, exit.ExitCode()}
}

// runWithSignals runs a child, and passes on the signals that would otherwise end this process.
func runWithSignals(child *exec.Cmd) error {
	passed := []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}
	signals := make(chan os.Signal, len(passed))
	for _, sig := range passed {
		if !signal.Ignored(sig) { // under nohup, the child is to ignore it too
			signal.Notify(signals, sig)
		}
	}
	defer signal.Stop(signals)

	if err := child.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case err := <-ended:
			return err
		case sig := <-signals:
			// A terminal sends Ctrl-C and Ctrl-\ to the child itself.
			if fromKeyboard := (sig == syscall.SIGINT || sig == syscall.SIGQUIT) && inForeground(); !fromKeyboard {
				_ = child.Process.Signal(sig) // it may just have ended
			}
		}
	}
}

// inForeground reports whether this process is in the foreground group of a terminal.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}
