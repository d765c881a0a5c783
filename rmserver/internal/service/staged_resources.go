package service

import (
	"maps"
	"net/url"
	"path"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// isStagingURL reports whether an address is in this server's staging area. Some of Hadoop's classes add a port to the name.
func isStagingURL(address *url.URL) bool {
	return (address.Scheme == "webhdfs" || address.Scheme == "swebhdfs") && address.Hostname() == hadooptoken.NameService
}

// takeStaged removes the local resources that are in the staging area from a valid launch, and returns them.
func takeStaged(launch *record.Launch) map[string]record.Resource {
	staged, others := map[string]record.Resource{}, map[string]record.Resource{}
	for name, resource := range launch.Resources {
		if address, err := url.Parse(resource.URL); err == nil && isStagingURL(address) {
			staged[name] = resource
		} else {
			others[name] = resource
		}
	}
	if len(staged) > 0 {
		launch.Resources = others
	}
	return staged
}

// resolveStaged makes a launch refer to the content of its staged resources, in place of their addresses.
// They must be in the directory of the launch's application, and be the files that it describes.
func (s *Service) resolveStaged(dir record.StagingDir, launch *record.Launch) (err error) {
	wanted := takeStaged(launch)
	if len(wanted) == 0 {
		return nil
	}
	launch.Staged = make(map[string]record.StagedResource, len(wanted))
	s.manager.Read(func(c *cluster.Cluster, _ int64) {
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			launch.Staged[name], err = findStagedResource(c, dir, wanted[name])
			if err != nil {
				err = invalid("local-resources", "%q cannot be used: %v", name, err)
				return
			}
		}
	})
	return err
}

// resolveStagedOfWorker is [Service.resolveStaged] for a launch of an application's ApplicationMaster.
func (s *Service) resolveStagedOfWorker(id api.AppID, launch *record.Launch) error {
	dir := record.StagingDir{App: id}
	s.manager.Read(func(c *cluster.Cluster, _ int64) { dir.User, _, _ = c.Owner(id) })
	return s.resolveStaged(dir, launch)
}

func findStagedResource(c *cluster.Cluster, dir record.StagingDir, wanted record.Resource) (found record.StagedResource, err error) {
	address, err := url.Parse(wanted.URL)
	if err != nil {
		return found, err
	}
	p, err := parseStagedPath(dir.User, address.Path)
	if err != nil {
		return found, err
	}
	file, exists := c.StagedFile(p)
	switch {
	case p.App != dir.App:
		return found, invalid("", "%s is staged for another application; stage it for %v", address.Path, dir.App)
	case !exists:
		return found, invalid("", "%s is not staged; files that wait for their submission are deleted after %s, so stage it again",
			address.Path, api.FormatDuration(cluster.UnsubmittedStagingLifetime))
	case file.IsDir():
		return found, invalid("", "%s is a directory; name its files, or stage it as an archive", address.Path)
	case wanted.Timestamp > 0 && wanted.Timestamp != file.Modified, wanted.Size > 0 && wanted.Size != file.Content.Size:
		return found, invalid("", "%s has changed: it has %d bytes and the time %d, not %d and %d; describe it as it is",
			address.Path, file.Content.Size, file.Modified, wanted.Size, wanted.Timestamp)
	}
	return record.StagedResource{Path: p.Name, Content: file.Content, Type: wanted.Type, Pattern: wanted.Pattern}, nil
}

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
