package service_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestCredentialClaimsItsTagForTheSubmissionsThatHaveIt(t *testing.T) {
	f := newFixture(t)
	holder := f.holderOf(t, f.credential(t, f.callers["ana"], api.HadoopCredentialRequest{Claim: &api.TagClaim{Tag: "Key"}}))
	for i, c := range []struct {
		tag  string
		lost bool
	}{{"key", false}, {"KEY", true}, {"other", false}} {
		_, err := f.submitAs(t, holder, func(sub *api.Submission) { sub.Tags.Tag = []string{c.tag} })
		if lost := api.CodeOf(err) == api.CodeTagClaimed; lost != c.lost || !lost && err != nil {
			t.Errorf("submission %d, with the tag %s: %v", i+1, c.tag, err)
		}
	}
}

func TestSubmissionThatCameOverRPCCannotBePostedAgain(t *testing.T) {
	f := newFixture(t)
	if _, err := f.submitAs(t, f.callers["ana"], func(sub *api.Submission) { sub.OverRPC = true }); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("got %v, want a refusal", err)
	}
}
