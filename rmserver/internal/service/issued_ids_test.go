package service

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestUserWhoHoardsIDsLosesOnlyTheirOwn(t *testing.T) {
	var ids issuedIDs
	seq := 0
	next := func() api.AppID {
		seq++
		return api.AppID{Cluster: 1, Seq: seq}
	}
	anas := ids.issue("ana", next)
	for range maxUnusedIDs + 77 {
		ids.issue("eve", next)
	}
	if !ids.isAnothers(anas, "eve") || ids.isAnothers(anas, "ana") || len(ids.byID) != 1+maxUnusedIDs {
		t.Errorf("%d ids are kept, and ana's is kept from eve: %v", len(ids.byID), ids.isAnothers(anas, "eve"))
	}
	ids.forget(anas)
	if len(ids.byID) != maxUnusedIDs || len(ids.byUser) != 1 {
		t.Errorf("%d ids of %d users are left", len(ids.byID), len(ids.byUser))
	}
}
