package service

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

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
	s.manager.Read(func(c *cluster.Cluster, _ int64) { err = addStagedResources(c, dir, launch, wanted) })
	if err != nil {
		return err
	}
	// The files of a directory have names that the launch's own check did not see.
	names := slices.AppendSeq(slices.Sorted(maps.Keys(launch.Staged)), maps.Keys(launch.Resources))
	if err := api.ValidateFileNames(names); err != nil {
		return invalid("local-resources", "%v", err)
	}
	return nil
}

// resolveStagedOfWorker is [Service.resolveStaged] for a launch of an application's ApplicationMaster.
func (s *Service) resolveStagedOfWorker(id api.AppID, launch *record.Launch) error {
	dir := record.StagingDir{App: id}
	s.manager.Read(func(c *cluster.Cluster, _ int64) { dir.User, _, _ = c.Owner(id) })
	return s.resolveStaged(dir, launch)
}

// maxDirectoryResources bounds the time for which one launch searches its staging directory.
const maxDirectoryResources = 100

// addStagedResources adds the wanted files to a launch, and those in the wanted directories.
func addStagedResources(c *cluster.Cluster, dir record.StagingDir, launch *record.Launch, wanted map[string]record.Resource) error {
	directories := 0
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		resource := wanted[name]
		file, err := findStagedFile(c, dir, resource)
		if err != nil {
			return invalid("local-resources", "%q cannot be used: %v", name, err)
		}
		if !file.IsDir() {
			launch.Staged[name] = record.StagedResource{Path: file.Name, Content: file.Content, Type: resource.Type, Pattern: resource.Pattern}
			continue
		}
		addStagedDirectory(c, launch, name, file.StagedPath)
		directories++
		if directories > maxDirectoryResources || len(launch.Staged) > cluster.MaxStagedFiles {
			return invalid("local-resources", "with %q, there are more than %d directories or %d files; stage them as an archive",
				name, maxDirectoryResources, cluster.MaxStagedFiles)
		}
	}
	return nil
}

// addStagedDirectory adds each file beneath a directory, unless another resource has its name.
func addStagedDirectory(c *cluster.Cluster, launch *record.Launch, name string, dir record.StagedPath) {
	// A NodeManager puts the entries of "DIR/*" into the working directory itself. MapReduce's -libjars relies on that.
	if path.Base(name) == "*" {
		name = "."
	}
	for _, file := range c.StagedFilesBeneath(dir) {
		target := path.Join(name, strings.TrimPrefix(file.Name, dir.Name+"/"))
		_, staged := launch.Staged[target]
		_, fetched := launch.Resources[target]
		if !staged && !fetched {
			launch.Staged[target] = record.StagedResource{Path: file.Name, Content: file.Content, Type: string(api.ResourceFile)}
		}
	}
}

func findStagedFile(c *cluster.Cluster, dir record.StagingDir, wanted record.Resource) (none record.StagedFile, err error) {
	address, err := url.Parse(wanted.URL)
	if err != nil {
		return none, err
	}
	p, err := parseStagedPath(dir.User, address.Path)
	if err != nil {
		return none, err
	}
	file, exists := c.StagedFile(p)
	switch {
	case p.App != dir.App:
		return none, invalid("", "%s is staged for another application; stage it for %v", address.Path, dir.App)
	case !exists:
		return none, invalid("", "%s is not staged; files that wait for their submission are deleted after %s, so stage it again",
			address.Path, api.FormatDuration(cluster.UnsubmittedStagingLifetime))
	case file.IsDir() && wanted.Type != string(api.ResourceFile):
		return none, invalid("", "%s is a directory, which cannot be unpacked; give it the type %s", address.Path, api.ResourceFile)
	case file.IsDir():
		return file, nil
	case wanted.Timestamp > 0 && wanted.Timestamp != file.Modified, wanted.Size > 0 && wanted.Size != file.Content.Size:
		return none, invalid("", "%s has changed: it has %d bytes and the time %d, not %d and %d; describe it as it is",
			address.Path, file.Content.Size, file.Modified, wanted.Size, wanted.Timestamp)
	}
	return file, nil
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
