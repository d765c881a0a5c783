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
	h := newHarness(t)
	create := func(user string, expiry int64) string {
		return must(h, cluster.CreateToken(record.Token{Hash: api.HashToken(user), User: user, Expiry: expiry})).ID
	}
	var deleted []string
	h.flushed = func(out cluster.Output) { deleted = append(deleted, out.Records.DeletedTokens...) }
	day := (24 * time.Hour).Milliseconds()

	lasting, expired, revoked := create("ann", 0), create("ben", h.now+1), create("cho", h.now+100*day)
	earlier := h.c.Tokens()
	must(h, cluster.RevokeToken(revoked))
	if earlier[revoked].Revoked != 0 {
		t.Error("the revocation reached a reader's copy before its commit")
	}
	h.now += 30 * day
	create("dev", 0)
	if len(deleted) > 0 {
		t.Errorf("%v were forgotten within 30 days", deleted)
	}
	h.now += day
	create("eve", 0)
	if want := slices.Sorted(slices.Values([]string{expired, revoked})); !slices.Equal(deleted, want) {
		t.Errorf("%v were deleted, want %v", deleted, want)
	}
	if left := h.c.Tokens(); len(left) != 3 || left[lasting] == nil {
		t.Errorf("left are %s, want those of ann, dev and eve", asJSON(left))
	}
}
