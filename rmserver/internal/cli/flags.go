package cli

import (
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// durationFlag takes durations as the provider does, and only those above zero.
type durationFlag struct{ value *time.Duration }

func durationVar(cmd *cobra.Command, into *time.Duration, name string, initial time.Duration, usage string) {
	*into = initial
	cmd.Flags().Var(durationFlag{into}, name, usage)
}

func (durationFlag) Type() string { return "duration" }

// String is empty for a flag that is not set, so that the help names no default.
func (f durationFlag) String() string {
	if *f.value == 0 {
		return ""
	}
	return api.FormatDuration(*f.value)
}

func (f durationFlag) Set(text string) error {
	d, err := api.ParseDuration(text)
	if err != nil {
		return err
	}
	if d == 0 {
		return errors.New("give a time above zero, such as 1ms")
	}
	*f.value = d
	return nil
}

// logFlags sets up the log, which goes to stderr.
type logFlags struct {
	level slog.Level
	json  bool
}

func (f *logFlags) register(cmd *cobra.Command) {
	cmd.Flags().TextVar(&f.level, "log-level", slog.LevelInfo, "the least `level` to log: debug, info, warn or error")
	cmd.Flags().BoolVar(&f.json, "log-json", false, "log as JSON, one object a line")
}

func (f *logFlags) logger(cmd *cobra.Command) *slog.Logger {
	opts := &slog.HandlerOptions{Level: f.level}
	if f.json {
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), opts))
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), opts))
}
