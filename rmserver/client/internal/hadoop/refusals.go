package hadoop

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// maxStepFailures is how often a step of a submission may fail while its application can be read.
const maxStepFailures = 3

// despiteRefusals repeats a step of the submission of id. The job may run by then, so a
// gateway's passing refusal or a short outage must not be a reason to kill it.
func (b *Backend) despiteRefusals(ctx context.Context, id string, step func() error) error {
	for failures := 1; ; failures++ {
		err := step()
		isFinal := api.CodeOf(err) == api.CodeNotFound || api.CodeOf(err) == api.CodeTagClaimed || failures == maxStepFailures
		if err == nil || isFinal || !b.awaitContact(ctx, id) {
			return err
		}
	}
}

// awaitContact reports whether the server says anything about an application within [stateChangeTimeout].
func (b *Backend) awaitContact(ctx context.Context, id string) bool {
	ctx, cancel := context.WithTimeout(ctx, stateChangeTimeout)
	defer cancel()
	return retry.Backoff{Min: 20 * time.Millisecond, Max: time.Second}.Until(ctx, func() (bool, error) {
		_, err := b.rest.App(ctx, id)
		return err == nil || api.CodeOf(err) == api.CodeNotFound, nil
	}) == nil
}
