package rpc_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// FuzzRequests wants an answer or a refusal for any request of a user, and never a fault of the server. It has no node, so nothing runs.
func FuzzRequests(f *testing.F) {
	s := rmtest.Start(f, rmtest.Options{NoNode: true})
	c := rpctest.Dial(f, s.URL, rpctest.Credential(f, s.URL, s.Token))
	var fresh hadooppb.GetNewApplicationResponse
	if err := c.Call(rpctest.ClientProtocol, "getNewApplication", hadooppb.Empty{}, &fresh); err != nil {
		f.Fatal(err)
	}
	launch := hadooppb.ContainerLaunchContext{
		Command: []string{"true"}, Environment: []hadooppb.StringStringMap{{Key: "A", Value: "b"}}, Tokens: []byte("HDTS\x00\x00\x00"),
		LocalResources: []hadooppb.StringLocalResourceMap{
			{Key: "a", Value: hadooppb.LocalResource{Resource: hadooppb.URL{Scheme: "file", File: "/a"}, Type: 2, Visibility: 2}},
		},
	}
	seeds := []any{
		hadooppb.Empty{},
		hadooppb.SubmitApplicationRequest{ApplicationSubmissionContext: hadooppb.ApplicationSubmissionContext{
			ApplicationID: fresh.ApplicationID, AMContainerSpec: launch, Resource: hadooppb.Resource{Memory: 64},
		}},
		hadooppb.ApplicationRequest{ApplicationID: fresh.ApplicationID},
	}
	protocols := rpc.Protocols()
	methods := slices.Sorted(maps.Keys(protocols))
	for i := range methods {
		for _, seed := range seeds {
			f.Add(uint8(i), wire.Marshal(seed))
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, request []byte) {
		method := methods[int(index)%len(methods)]
		err := c.Call(protocols[method], method, rpctest.Raw(request), nil)
		if err != nil && (rpctest.Class(err) == "" || strings.Contains(err.Error(), "the server failed")) {
			t.Errorf("%s: %v", method, err)
		}
	})
}
