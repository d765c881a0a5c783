package hadoop

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/rest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Conf waits for a change that this back end has under way, whose steps must not be seen.
func (b *Backend) Conf(ctx context.Context) (api.SchedulerConf, error) {
	b.confMu.RLock()
	defer b.confMu.RUnlock()
	return b.readConf(ctx)
}

// readConf reads the version first, so that a change between the two reads makes the result stale rather than seem new.
func (b *Backend) readConf(ctx context.Context) (api.SchedulerConf, error) {
	if err := b.requireOfScheduler(ctx, api.FeatureQueues, ""); err != nil {
		return api.SchedulerConf{}, err
	}
	version, err := transport.Get[struct {
		VersionID     json.Number
		ConfigVersion struct{ VersionID json.Number } // from 3.5
	}](ctx, b.conn, rest.ConfRoute+"/version", nil, "")
	if err != nil && api.CodeOf(err) != api.CodeNoRoute { // a gateway may not pass it
		return api.SchedulerConf{}, explainConfRefusal(err, api.ConfUpdate{})
	}
	conf, err := b.rest.Conf(ctx)
	conf.Version, _ = cmp.Or(version.VersionID, version.ConfigVersion.VersionID).Int64() // none is 0
	return conf, explainConfRefusal(err, api.ConfUpdate{})
}

// ValidateConf does without Hadoop's own dry run, which compares the change
// with capacity-scheduler.xml and so refuses valid ones once the store has moved on.
func (b *Backend) ValidateConf(ctx context.Context, u api.ConfUpdate) (api.SchedulerConf, error) {
	conf, err := b.Conf(ctx)
	if err != nil {
		return api.SchedulerConf{}, err
	}
	change, err := b.newConfChange(conf, u)
	if err != nil {
		return api.SchedulerConf{}, err
	}
	// An error in the settings takes precedence: draining a queue will not fix it.
	warnings, err := change.checkSettings(ctx)
	if err != nil {
		return api.SchedulerConf{}, err
	}
	if err := change.checkIdle(ctx); err != nil {
		return api.SchedulerConf{}, err
	}
	outcome := api.SchedulerConf{Version: conf.Version, Warnings: warnings}
	for _, key := range slices.Sorted(maps.Keys(change.after)) {
		outcome.Properties = append(outcome.Properties, api.Property{Name: key, Value: change.after[key]})
	}
	return outcome, nil
}

// UpdateConf checks the version and the change, which Hadoop does not, and then applies it.
func (b *Backend) UpdateConf(ctx context.Context, u api.ConfUpdate, version int64) error {
	b.confMu.Lock()
	defer b.confMu.Unlock()
	conf, err := b.readConf(ctx)
	if err != nil {
		return err
	}
	if version > 0 && conf.Version != version {
		return api.Errorf(api.CodeStaleVersion, "",
			"the configuration has gone from version %d to %d; read it again", version, conf.Version)
	}
	change, err := b.newConfChange(conf, u)
	if err != nil {
		return err
	}
	if err := change.checkIdle(ctx); err != nil {
		return err
	}
	if _, err := change.checkSettings(ctx); err != nil {
		return err
	}
	// A change takes up to three requests, and an interrupt must not leave queues stopped between them.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Minute)
	defer cancel()
	return change.apply(ctx)
}
