package cli

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The lines that this file prints to stdout are Hadoop's, odd spaces included.

const alreadyFinished = "Application %s has already finished \n"

// killApplications fails, as Hadoop's command does, only if it finds none of ids.
func killApplications(ctx context.Context, s *session, ids []string) error {
	var killed []string
	var notFound error
	for _, id := range ids {
		app, err := s.App(ctx, id)
		switch {
		case api.CodeOf(err) == api.CodeNotFound:
			s.out.textf("Application with id '%s' doesn't exist in RM.\n", id)
			notFound = err
			continue
		case err != nil:
			return err
		case app.State.Ended():
			s.out.textf(alreadyFinished, id)
		default:
			s.out.textf("Killing application %s\n", id)
			if _, err := s.Kill(ctx, id); err != nil {
				return err
			}
		}
		killed = append(killed, id)
	}
	if len(killed) == 0 {
		return notFound
	}
	// Every kill is sent before the first wait, so that the grace periods overlap.
	ended := []api.App{}
	for _, id := range killed {
		app, err := waitForEnd(ctx, s, id)
		if err == nil {
			ended = append(ended, app)
		} else if api.CodeOf(err) != api.CodeNotFound {
			return err
		}
	}
	s.out.result(appsJSON(ended), func() {})
	return nil
}

func waitForEnd(ctx context.Context, s *session, id string) (app api.App, err error) {
	err = pollBackoff.Until(ctx, func() (bool, error) {
		app, err = s.App(ctx, id)
		return app.State.Ended(), err
	})
	return app, err
}

// changeApplication runs apply, which changes setting, unless the application has ended.
// Under --json it prints the application as it is afterwards.
func changeApplication(ctx context.Context, s *session, id, setting string, apply func() error) error {
	app, err := s.App(ctx, id)
	if err != nil {
		return err
	}
	if app.State.Ended() {
		s.out.textf(alreadyFinished, id)
	} else {
		if err := apply(); err != nil {
			return err
		}
		if resource := managingResource(app, setting); resource != "" {
			s.log.warn("Terraform manages this setting, so its next apply will undo the change; to keep it, edit the " + resource + " too")
		}
	}
	if !s.out.json {
		return nil
	}
	app, err = s.App(ctx, id)
	if err != nil {
		return err
	}
	s.out.printJSON(app)
	return nil
}

// managingResource returns the type of the Terraform resource that manages a setting, or "".
func managingResource(app api.App, setting string) string {
	for _, resource := range slices.Sorted(maps.Keys(app.ManagedBy)) {
		if slices.Contains(app.ManagedBy[resource], setting) {
			return resource
		}
	}
	return ""
}

func moveApplication(ctx context.Context, s *session, id, queue string) error {
	return changeApplication(ctx, s, id, "queue", func() error {
		s.out.textf("Moving application %s to queue %s\n", id, queue)
		_, err := s.Move(ctx, id, queue)
		if err == nil {
			s.out.textf("Successfully completed move.\n")
		}
		return err
	})
}

func updatePriority(ctx context.Context, s *session, id string, priority int32) error {
	return changeApplication(ctx, s, id, "priority", func() error {
		s.out.textf("Updating priority of an application %s\n", id)
		got, err := s.SetPriority(ctx, id, priority)
		switch {
		case err != nil:
		case got == priority:
			s.out.textf("Successfully updated the application %s with priority '%d'\n", id, priority)
		default:
			s.out.textf("Updated priority of an application  %s to cluster max priority "+
				"OR keeping old priority as application is in final states\n", id)
		}
		return err
	})
}

func updateLifetime(ctx context.Context, s *session, id, lifetime string) error {
	expiry, err := expiryIn(lifetime, time.Now())
	if err != nil {
		return usagef("-updateLifetime: %w", err)
	}
	return changeApplication(ctx, s, id, string(api.Lifetime), func() error {
		s.out.textf("Updating timeout for given timeoutType: %s of an application %s\n", api.Lifetime, id)
		got, err := s.SetTimeout(ctx, id, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: expiry})
		if err != nil {
			return err
		}
		// Hadoop answers in its own time zone.
		gotExpiry, _ := got.Expiry()
		if got.ExpiryTime == expiry || api.FormatInstant(gotExpiry) == expiry {
			s.out.textf("Successfully updated %s of an application %s. New expiry time is %s\n", api.Lifetime, id, got.ExpiryTime)
		} else {
			s.out.textf("Updated lifetime of an application  %s to queue max/default lifetime. New expiry time is %s\n",
				id, got.ExpiryTime)
		}
		if got.Warning != "" {
			s.log.warn(got.Warning)
		}
		return nil
	})
}

// expiryIn returns the expiry time for a lifetime from now. It takes seconds, as Hadoop does, or a duration.
// A timestamp is the expiry time itself.
func expiryIn(lifetime string, now time.Time) (string, error) {
	if strings.EqualFold(lifetime, api.Unlimited) {
		return api.Unlimited, nil
	}
	if strings.Contains(lifetime, ":") {
		at, err := api.ParseInstant(lifetime)
		return api.FormatInstant(at), err
	}
	if _, err := strconv.ParseUint(lifetime, 10, 64); err == nil {
		lifetime += "s"
	}
	var d time.Duration
	if err := (durationFlag{&d}).Set(lifetime); err != nil {
		return "", err
	}
	return api.FormatInstant(now.Add(d)), nil
}
