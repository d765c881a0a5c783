package cluster_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestCredentialThatIsCancelledInItsOwnBatchIsNotStored(t *testing.T) {
	h := newHarness(t)
	for _, id := range []string{"cancelled", "kept"} {
		if _, err := cluster.Apply(h.c, h.now, cluster.PutCredential(record.Credential{ID: id}, time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := cluster.Apply(h.c, h.now, cluster.CancelCredential("cancelled")); err != nil {
		t.Fatal(err)
	}
	if written := h.c.Flush().Records.Credentials; len(written) != 1 || written[0].ID != "kept" {
		t.Errorf("the batch writes %+v", written)
	}
}

func TestOneUserHoldsABoundedNumberOfCredentials(t *testing.T) {
	h := newHarness(t)
	put := func(user, id string, validity time.Duration) error {
		_, err := cluster.Apply(h.c, h.now, cluster.PutCredential(record.Credential{ID: id, User: user}, validity))
		return err
	}
	for i := range cluster.MaxCredentials {
		if err := put("ana", strconv.Itoa(i), time.Hour); err != nil {
			t.Fatal(err)
		}
	}
	if err := put("ana", "more", time.Hour); api.CodeOf(err) != api.CodeOverBudget {
		t.Errorf("one too many: %v", err)
	}
	if renewal, others := put("ana", "7", time.Second), put("ben", "own", time.Hour); renewal != nil || others != nil {
		t.Errorf("a renewal gets %v, and another user %v", renewal, others)
	}
	h.now += time.Second.Milliseconds()
	if err := put("ana", "more", time.Hour); err != nil {
		t.Errorf("after one has expired: %v", err)
	}
	if deleted := h.c.Flush().Records.DeletedCredentials; !slices.Equal(deleted, []string{"7"}) {
		t.Errorf("%v were deleted, want the one that expired", deleted)
	}
}
