package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
)

// order asks for something to be done to a cluster, or to one of its ResourceManagers.
type order struct {
	Do      string
	Manager int
}

// answer follows each order.
type answer struct{ Error string }

// drive serves a program that cannot import the launcher. It reads [hadoop.Options],
// writes the [hadoop.Cluster] once that is ready, and then answers each [order], all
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
	orders := make(chan order)
	go func() {
		for {
			var next order
			if err := in.Decode(&next); err != nil {
				cancel(err)
				return
			}
			orders <- next
		}
	}()

	cluster, err := hadoop.Start(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	for reply := any(cluster); ; {
		if err := out.Encode(reply); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
				return cause
			}
			return nil
		case next := <-orders:
			reply = answer{}
			if err := obey(ctx, cluster, next); err != nil {
				reply = answer{err.Error()}
			}
		}
	}
}

func obey(ctx context.Context, c *hadoop.Cluster, o order) error {
	if o.Manager < 0 || o.Manager >= len(c.Managers) {
		return fmt.Errorf("there is no ResourceManager %d among %d, counted from 0", o.Manager, len(c.Managers))
	}
	switch o.Do {
	case "kill":
		c.Managers[o.Manager].Kill()
		return nil
	case "start":
		return c.Managers[o.Manager].Start()
	case "activate":
		return c.Activate(ctx, o.Manager)
	case "await":
		return c.AwaitReady(ctx)
	case "add-node":
		return c.AddNode(ctx)
	}
	return fmt.Errorf("there is no order %q", o.Do)
}
