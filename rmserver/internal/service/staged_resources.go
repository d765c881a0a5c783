package service

import (
	"path"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// stagedForNode returns a launch's staged resources as a node fetches them.
func stagedForNode(staged map[string]record.StagedResource) map[string]api.StagedResource {
	resources := make(map[string]api.StagedResource, len(staged))
	for name, r := range staged {
		resources[name] = api.StagedResource{
			FileName: path.Base(r.Path), Content: api.Content(r.Content), Type: api.ResourceType(r.Type), Pattern: r.Pattern,
		}
	}
	return resources
}
