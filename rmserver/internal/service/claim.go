package service

import (
	"cmp"
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// claimTag checks the claim of a submission, and keeps the user's other claims waiting until release is called.
// The caller releases it once the submission is durable or refused, so the next claim reads its result.
//
// The tags of the applications are the only record of a claim. It therefore survives a restart or a failover
// as they do, and ends when its application leaves the history.
func (s *Service) claimTag(ctx context.Context, spec *record.Spec, claim api.TagClaim) (release func(), err error) {
	// One at a time for each user, and not for each tag, since a check may read the whole history.
	release, err = s.claims.Acquire(ctx, spec.User, 1)
	if err != nil {
		return nil, err
	}
	if s.isUsed(spec.ID) {
		return release, nil // a repeat, which must not lose to its own first try
	}
	if err := s.checkClaim(ctx, spec.User, claim); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// checkClaim holds a claim against the user's newest application with the tag.
// [Service.eachApp] also finds one that moves to the history during the search.
func (s *Service) checkClaim(ctx context.Context, user string, claim api.TagClaim) error {
	matcher, err := newAppMatcher(AppFilter{Users: []string{user}, Tags: []string{claim.Tag}, Limit: 1})
	if err != nil {
		return err
	}
	var refusal error
	err = s.eachApp(ctx, matcher, func(newest appSnapshot) bool {
		refusal = claim.Check(newest.ID)
		return false
	})
	return cmp.Or(err, refusal)
}
