package service

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// checkNeverSubmitted fails with [cluster.ErrIDUsed] if an earlier request was accepted under the id. A refusal for
// lack of space says that the application will not run, so the repeat of an accepted submission must not get one.
func (s *Service) checkNeverSubmitted(id api.AppID) error {
	if err := s.manager.AwaitCommands(); err != nil {
		return err
	}
	if s.isUsed(id) {
		return cluster.ErrIDUsed
	}
	return nil
}
