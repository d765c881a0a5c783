package service

import (
	"bufio"
	"context"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

// Backup streams a compressed copy of the store to w, secrets included. The store cannot
// reuse its free pages until the copy is complete, so w must fail if its reader stalls.
func (s *Service) Backup(ctx context.Context, caller *auth.Caller, w io.Writer) error {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return err
	}
	s.audit(ctx, caller, "store.backup", "store", nil, auditFields{"epoch": s.manager.Epoch()})
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := s.store.Backup(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
