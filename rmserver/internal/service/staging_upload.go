package service

import (
	"context"
	"crypto/rand"
	"errors"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

const (
	// ConcurrentUploads is how many files a user's clients stage at a time, and each application's containers.
	// Those do not share them, because MapReduce keeps one upload open while its job runs.
	ConcurrentUploads = 16
	// uploadStepBytes is how much of a file arrives between two checks of the budget and of the store's space.
	uploadStepBytes = 256 << 10
)

// CheckStageFile refuses what [Service.StageFile] would refuse whatever the content is.
func (s *Service) CheckStageFile(_ context.Context, caller *auth.Caller, p string, overwrite bool) error {
	_, err := s.checkStageFile(caller, p, overwrite)
	return err
}

func (s *Service) checkStageFile(caller *auth.Caller, p string, overwrite bool) (record.StagedPath, error) {
	staged, err := s.stagedPathOf(caller, p)
	if err != nil {
		return staged, err
	}
	if staged.Name == "." {
		return staged, invalid("", "%s is an application's staging directory; name a file in it", p)
	}
	s.manager.Read(func(c *cluster.Cluster, _ int64) { err = c.CheckStage(staged, overwrite) })
	return staged, err
}

// StageFile streams a file into the content store. It exists from when all of it has arrived, or not at all.
// The call takes as long as the sender does, so a front end must hold no turn meanwhile.
func (s *Service) StageFile(ctx context.Context, caller *auth.Caller, p string, overwrite bool, content io.Reader) error {
	staged, err := s.checkStageFile(caller, p, overwrite)
	if err != nil {
		return err
	}
	endUpload, err := s.uploads.Acquire(ctx, record.StagingDir{App: caller.App, User: caller.User}, 1)
	if err != nil {
		return err
	}
	defer endUpload()
	file := record.StagedFile{StagedPath: staged, Admin: s.stagesAsAdmin(caller)}
	budget := uploadBudget{service: s, user: caller.User, id: rand.Text(), release: func() {}}
	defer func() { budget.release() }()
	if caller.App != (api.AppID{}) {
		budget.reserved = cluster.AMAllowanceBytes // the cluster decides on that much when it has arrived
	}
	if !file.Admin {
		content = io.TeeReader(content, &budget)
	}
	upload := s.store.NewUpload()
	defer upload.Close()
	file.Content, err = upload.PutStream(content, uploadStepBytes)
	if err != nil {
		return err
	}
	if err := s.Authorize(caller, UsersAndContainers, Target{}); err != nil { // the token may have ended meanwhile
		return err
	}
	_, err = runAudited(ctx, s, caller, "staging.write", stagedTarget(staged), cluster.Stage(file, overwrite))
	return err
}

// uploadBudget reserves what is written to it from a user's budget, since an upload does not say how large it will be.
type uploadBudget struct {
	service *Service
	user    string
	id      string // stands in for the digest, which is not known before the end

	size, reserved int64
	release        func()
}

func (b *uploadBudget) Write(p []byte) (int, error) {
	b.size += int64(len(p))
	if b.size < b.reserved+uploadStepBytes {
		return len(p), nil
	}
	b.release()
	b.release = func() {}
	release, err := b.service.reserve(b.user, []record.Content{{Digest: b.id, Size: b.size}}, "")
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return 0, api.Errorf(refusal.Code, "", "even a part of the file is too much: %s", refusal.Message)
	} else if err != nil {
		return 0, err
	}
	b.reserved, b.release = b.size, release
	return len(p), nil
}
