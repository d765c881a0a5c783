package service

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// A launch enters the manager's loop only after its large parts have gone to the content store.
// The operation keeps its [store.Upload] open until the command has been committed or refused.

// storeLaunch puts the large parts of a launch into the upload, and returns the launch that refers to them.
// Every launch comes in through here, so it also removes the tokens that must reach no container.
func (s *Service) storeLaunch(upload *store.Upload, whole record.Launch) (record.Launch, error) {
	credentials, err := withoutOurTokens(whole.Credentials)
	if err != nil {
		return record.Launch{}, err
	}
	whole.Credentials = credentials
	return blob.SplitLaunch(whole, upload.PutIfRoom)
}

// storeSpec returns a copy of a spec whose launch has been through [Service.storeLaunch].
func (s *Service) storeSpec(upload *store.Upload, whole *record.Spec) (*record.Spec, error) {
	spec := *whole
	launch, err := s.storeLaunch(upload, whole.Launch)
	spec.Launch = launch
	return &spec, err
}

// loadSpec returns a copy of a spec with its launch wholly inline, and without secrets.
// It fails with [store.ErrNoContent] if the record has been deleted since it was read.
func (s *Service) loadSpec(stored *record.Spec) (*record.Spec, error) {
	spec := stored.WithoutSecrets()
	launch, err := blob.LoadLaunch(spec.Launch, s.store.OpenContent)
	spec.Launch = launch
	return spec, err
}
