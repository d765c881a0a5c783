package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
)

// command is an action on a cluster, or on one of its ResourceManagers.
type command struct {
	Do      string
	Manager int
}

// response follows each command.
type response struct{ Error string }

// drive serves a program that cannot import the launcher. It reads [hadoop.Options],
// writes the [hadoop.Cluster] once that is ready, and then answers each [command], all
// as JSON. The end of the input stops the cluster.
func drive(ctx context.Context, input io.Reader, output io.Writer) (err error) {
	in, out := json.NewDecoder(input), json.NewEncoder(output)
	in.DisallowUnknownFields()
	var o hadoop.Options
	if err := in.Decode(&o); err != nil {
		return fmt.Errorf("reading the options: %w", err)
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	commands := make(chan command)
	go func() {
		for {
			var next command
			if err := in.Decode(&next); err != nil {
				cancel(err)
				return
			}
			commands <- next
		}
	}()

	cluster, err := hadoop.Start(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	var reply any = cluster
	for {
		if err := out.Encode(reply); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
				return cause
			}
			return nil
		case next := <-commands:
			reply = response{}
			if err := execute(ctx, cluster, next); err != nil {
				reply = response{err.Error()}
			}
		}
	}
}

func execute(ctx context.Context, c *hadoop.Cluster, cmd command) error {
	if cmd.Manager < 0 || cmd.Manager >= len(c.Managers) {
		return fmt.Errorf("there is no ResourceManager %d among %d, counted from 0", cmd.Manager, len(c.Managers))
	}
	switch cmd.Do {
	case "kill":
		c.Managers[cmd.Manager].Kill()
		return nil
	case "start":
		return c.Managers[cmd.Manager].Start()
	case "activate":
		return c.Activate(ctx, cmd.Manager)
	case "await":
		return c.AwaitReady(ctx)
	case "add-node":
		return c.AddNode(ctx)
	}
	return fmt.Errorf("there is no command %q", cmd.Do)
}
