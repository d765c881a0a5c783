package cluster_test

import (
	"slices"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestEndedTokensAreForgottenAfterAMonth(t *testing.T) {
	r := newRig(t)
	create := func(user string, expiry int64) string {
		return must(r, cluster.CreateToken(record.Token{Hash: api.HashToken(user), User: user, Expiry: expiry})).ID
	}
	var gone []string
	r.flushed = func(out cluster.Output) { gone = append(gone, out.Records.GoneTokens...) }
	day := (24 * time.Hour).Milliseconds()

	lasting, expired, revoked := create("ann", 0), create("ben", r.now+1), create("cho", r.now+100*day)
	earlier := r.c.Tokens()
	must(r, cluster.RevokeToken(revoked))
	if earlier[revoked].Revoked != 0 {
		t.Error("the revocation reached a reader's copy before its commit")
	}
	r.now += 30 * day
	if create("dev", 0); len(gone) > 0 {
		t.Errorf("%v were forgotten within 30 days", gone)
	}
	r.now += day
	create("eve", 0)
	if want := slices.Sorted(slices.Values([]string{expired, revoked})); !slices.Equal(gone, want) {
		t.Errorf("%v were deleted, want %v", gone, want)
	}
	if left := r.c.Tokens(); len(left) != 3 || left[lasting] == nil {
		t.Errorf("left are %s, want those of ann, dev and eve", asJSON(left))
	}
}
