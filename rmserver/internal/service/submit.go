package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// NewApplication returns a fresh id to submit under.
func (s *Service) NewApplication(_ context.Context, caller *auth.Caller) (api.NewApplication, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.NewApplication{}, err
	}
	if err := s.manager.CheckWritable(); err != nil {
		return api.NewApplication{}, err
	}
	id := s.issued.issue(caller.User, s.manager.NewID)
	largest := s.manager.AdmissionSnapshot().LargestContainer
	size := largest.ForUsers
	if s.submitsAsAdmin(caller) {
		size = largest.ForAdmins
	}
	return api.NewApplication{ID: id.String(), Largest: api.Resource(size)}, nil
}

// NewHadoopApplication is [Service.NewApplication] for Hadoop's launchers, which submit no job above the largest
// container. While no node is in service that is the configured maximum, so that the job waits for a node.
func (s *Service) NewHadoopApplication(ctx context.Context, caller *auth.Caller) (api.NewApplication, error) {
	fresh, err := s.NewApplication(ctx, caller)
	if err == nil && fresh.Largest.MemoryMB == 0 {
		fresh.Largest = api.Resource(s.manager.AdmissionSnapshot().Conf.Root.MaxAllocation)
	}
	return fresh, err
}

// DefaultSubmission has the values that apply where a request gives none. A front end
// starts from it, so that an explicit 0 can be told from an absent field, and refused.
func DefaultSubmission() api.Submission {
	return api.Submission{Instances: 1, Size: api.Size{VCores: 1}}
}

// Submit admits an application, and returns its id. A repeat of a submission changes nothing.
func (s *Service) Submit(ctx context.Context, caller *auth.Caller, sub *api.Submission, hadoop HadoopOptions) (api.AppID, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.AppID{}, err
	}
	if sub.OverRPC {
		return api.AppID{}, invalid("overRpc",
			"a launcher such as spark-submit made this submission, and the files that it staged are not in it; run that launcher again")
	}
	if sub.Instances == 0 {
		return api.AppID{}, invalid("instances", "0 would run nothing; give 1 to %d, or leave it out", api.MaxInstances)
	}
	if err := cmp.Or(sub.Validate(), hadoop.checkSupported(sub), checkFetchable("am-container-spec", sub.Launch)); err != nil {
		return api.AppID{}, err
	}
	spec := specFromSubmission(sub, caller.User)
	spec.MasterLabel, spec.FailureValidityMs = hadoop.MasterLabel, hadoop.FailureValidityMs
	s.setRights(spec, caller, sub)
	credentialClaim, err := s.applyCredential(spec, caller)
	if err != nil {
		return api.AppID{}, err
	}
	if spec.ID.Cluster == 0 || spec.ID.Seq == 0 || !s.manager.MayHaveIssued(spec.ID) {
		return api.AppID{}, refusal.Errorf(api.CodeInvalid, refusal.UnissuedID, "this server has not issued %v", spec.ID)
	}
	if !caller.Admin && s.issued.isAnothers(spec.ID, caller.User) {
		return api.AppID{}, refusal.Errorf(api.CodeInvalid, refusal.UnissuedID, "%v was issued to another user", spec.ID)
	}
	if claim := cmp.Or(sub.Claim, credentialClaim); claim != nil {
		release, err := s.claimTag(ctx, spec, *claim)
		if err != nil {
			return api.AppID{}, err
		}
		defer release()
	}
	if err := s.resolveStaged(spec.StagingDir(), &spec.Launch); err != nil {
		if s.isUsed(spec.ID) { // its files went when it ended
			err = s.checkRepeat(spec)
		}
		return spec.ID, err
	}
	err = s.submit(ctx, caller, spec)
	if api.CodeOf(err) == api.CodeNoSpace {
		err = cmp.Or(s.checkNeverSubmitted(spec.ID), err)
	}
	if errors.Is(err, cluster.ErrIDUsed) || api.CodeOf(err) == api.CodeOverBudget && s.isUsed(spec.ID) {
		err = s.checkRepeat(spec)
	}
	return spec.ID, err
}

// submit stores the content of a valid submission, and hands it to the core.
func (s *Service) submit(ctx context.Context, caller *auth.Caller, whole *record.Spec) error {
	release, err := s.reserveSpec(whole, "")
	if err != nil {
		return err
	}
	defer release()
	upload := s.store.NewUpload()
	defer upload.Close()
	spec, err := s.storeSpec(upload, whole)
	if err != nil {
		return err
	}
	_, err = runAudited(ctx, s, caller, "application.submit", appTarget(spec.ID), cluster.SubmitAs(s.actor(caller), spec))
	if err == nil {
		s.issued.forget(spec.ID)
	}
	return err
}

// isUsed tells a repeat from a new submission, if it was refused before it reached the core.
func (s *Service) isUsed(id api.AppID) (used bool) {
	s.manager.Read(func(c *cluster.Cluster, _ int64) { used = c.IDUsed(id) })
	return used
}

// checkRepeat accepts a submission that is the same as the one under its id. Secrets
// are not compared: the stored ones may be gone, and the answer must not confirm a guess.
// Neither are staged resources, which are gone with them.
func (s *Service) checkRepeat(spec *record.Spec) error {
	stored, err := s.store.Spec(spec.ID)
	if stored != nil && stored.User == spec.User { // the time that loading takes must tell nothing of another's
		stored, err = s.loadSpec(stored)
	}
	if err != nil && !errors.Is(err, store.ErrNoContent) {
		return err
	}
	if stored == nil || err != nil {
		return api.Errorf(api.CodeIDExpired, "application-id",
			"%v is too old to tell whether it ran, so it is not run now; to run the command, get a new id", spec.ID)
	}
	// Storing turns empty maps and lists into nil ones, so the repeat takes the same round trip.
	data, err := json.Marshal(spec.Scrubbed())
	if err != nil {
		return err
	}
	repeat := &record.Spec{ID: spec.ID}
	if err := json.Unmarshal(data, repeat); err != nil {
		return err
	}
	repeat.Admin, repeat.WithoutUserToken = stored.Admin, stored.WithoutUserToken // come from the token, not from the body
	if repeat.SubmitsAs != nil && stored.SubmitsAs != nil {
		repeat.SubmitsAs = stored.SubmitsAs
	}
	if !reflect.DeepEqual(stored.Scrubbed(), repeat) {
		return api.Errorf(api.CodeConflict, "application-id",
			"%v was submitted with another body or by another user; get a new id", spec.ID)
	}
	return nil
}

// Submission returns what was submitted under an id, without its secrets.
func (s *Service) Submission(_ context.Context, caller *auth.Caller, id api.AppID) (api.Submission, error) {
	if err := s.Authorize(caller, Owners, Target{App: id}); err != nil {
		return api.Submission{}, err
	}
	spec, err := s.store.Spec(id)
	if spec == nil {
		return api.Submission{}, cmp.Or(err, noSuchApp(id))
	}
	spec, err = s.loadSpec(spec)
	if errors.Is(err, store.ErrNoContent) {
		return api.Submission{}, noSuchApp(id)
	} else if err != nil {
		return api.Submission{}, err
	}
	sub := submissionFromSpec(spec)
	sub.ID = id.String()
	return sub, nil
}
