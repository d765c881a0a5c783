package hadooppb

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
)

func FuzzSubmissionIsConvertedOrRefused(f *testing.F) {
	f.Add(wire.Marshal(&ApplicationSubmissionContext{
		ApplicationID: ApplicationID{ID: 1, ClusterTimestamp: 2},
		AMContainerSpec: ContainerLaunchContext{
			Command: []string{"true"},
			LocalResources: []StringLocalResourceMap{
				{"a", LocalResource{Resource: URL{Scheme: "http", Host: "h", Port: 3, File: "/a", UserInfo: "u:p"}, Type: 3, Visibility: 1}},
			},
		},
		AMContainerResourceRequest: []ResourceRequest{{ResourceName: "/r"}, {ResourceName: AnyLocation, Capability: Resource{Memory: 5}}},
		ApplicationTimeouts:        []ApplicationTimeoutMap{{ApplicationTimeoutType: 1, Timeout: 7}},
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var submitted ApplicationSubmissionContext
		if wire.Unmarshal(data, &submitted) != nil {
			return
		}
		sub, err := submitted.API()
		if err == nil {
			err = sub.Validate()
		}
		if err != nil && api.CodeOf(err) == "" {
			t.Errorf("%v would be taken for the server's own fault", err)
		}
	})
}
