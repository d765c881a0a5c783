package store

import (
	"errors"
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Load returns every record except those of finished applications.
func (s *Store) Load() (*record.Batch, error) {
	b := &record.Batch{}
	return b, s.view(func(t table) error {
		confErr := t.get(keyConf, &b.Conf)
		policyErr := t.get(keyPolicy, &b.Policy)
		totalsErr := t.get(keyTotals, &b.Totals)
		return errors.Join(confErr, policyErr, totalsErr, t.loadStaged(b),
			scan(t, prefixConfChange, func(key string, r record.ConfChange) error {
				n, err := parseKey(key, 19)
				r.Version = n[0]
				b.ConfChanges = append(b.ConfChanges, r)
				return err
			}),
			scan(t, prefixNode, func(name string, r record.Node) error {
				r.Name = name
				b.Nodes = append(b.Nodes, r)
				return nil
			}),
			scan(t, prefixQueueWait, func(path string, r record.QueueWait) error {
				r.Path = path
				b.QueueWaits = append(b.QueueWaits, r)
				return nil
			}),
			scan(t, prefixSchedule, func(name string, r record.Schedule) error {
				r.Name = name
				b.Schedules = append(b.Schedules, r)
				return nil
			}),
			scan(t, prefixToken, func(id string, r record.Token) error {
				r.ID = id
				b.Tokens = append(b.Tokens, r)
				return nil
			}),
			scan(t, prefixCredential, func(id string, r record.Credential) error {
				r.ID = id
				b.Credentials = append(b.Credentials, r)
				return nil
			}),
			scan(t, prefixUsedIDs, func(key string, r record.IDRange) (err error) {
				r.First, err = parseAppKey(key)
				b.UsedIDs = append(b.UsedIDs, r)
				return err
			}),
			scan(t, prefixLive, func(key string, r record.App) error { return t.loadApp(key, r, b) }))
	})
}

// loadApp adds a live application to b, with its spec and its containers.
func (t table) loadApp(key string, r record.App, b *record.Batch) (err error) {
	r.ID, err = parseAppKey(key)
	if err != nil {
		return err
	}
	b.Apps = append(b.Apps, r)
	spec, err := t.spec(r.ID)
	if err != nil {
		return err
	}
	if spec != nil {
		b.Specs = append(b.Specs, spec)
	}
	containers, err := t.containers(r.ID)
	b.Containers = append(b.Containers, containers...)
	return err
}

func (t table) spec(id api.AppID) (spec *record.Spec, err error) {
	err = t.get(prefixSpec+appKey(id), &spec)
	if spec != nil {
		spec.ID = id
	}
	return spec, err
}

// containers returns an application's containers.
func (t table) containers(app api.AppID) (all []record.Container, err error) {
	err = scan(t, containerPrefix(app), func(rest string, r record.Container) error {
		n, err := parseKey(rest, 10, 10)
		if err != nil {
			return fmt.Errorf("reading the containers of %v: %w", app, err)
		}
		r.ID = api.ContainerID{Attempt: api.AttemptID{App: app, Seq: int(n[0])}, Seq: int(n[1])}
		all = append(all, r)
		return nil
	})
	return all, err
}

// Spec returns what was submitted under an id, or nil.
func (s *Store) Spec(id api.AppID) (spec *record.Spec, err error) {
	err = s.view(func(t table) (err error) {
		spec, err = t.spec(id)
		return err
	})
	return spec, err
}

// FinishedApp returns a finished application, or nil.
func (s *Store) FinishedApp(id api.AppID) (r *record.App, err error) {
	err = s.view(func(t table) (err error) {
		err = t.get(prefixDone+appKey(id), &r)
		if r != nil {
			r.ID = id
		}
		return err
	})
	return r, err
}

// Container returns one container, or nil.
func (s *Store) Container(id api.ContainerID) (r *record.Container, err error) {
	err = s.view(func(t table) (err error) {
		err = t.get(containerKey(id), &r)
		if r != nil {
			r.ID = id
		}
		return err
	})
	return r, err
}
