package service

import (
	"path"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// The staging area is no file system. Each user has one directory for each application, and
// a path leads to it by the two parts with which the frameworks name it, whatever comes before:
//
//	/user/ana/.sparkStaging/application_1767225600000_0042/etl.py
//	/tmp/hadoop-yarn/staging/ana/.staging/job_1767225600000_0042/job.jar
//
// Any other path is refused, because what a job wrote there would be lost when it ends.

// stagingParents are the names of the directories in which Spark, Flink, MapReduce and Hadoop's example stage.
var stagingParents = []string{".sparkStaging", ".flink", ".staging", "DistributedShell"}

// isStagingParent reports whether a path is that of a directory of staging directories. Those always exist.
func isStagingParent(p string) bool { return slices.Contains(stagingParents, path.Base(p)) }

// parseStagedPath returns what an absolute path names for a user.
func parseStagedPath(user, p string) (record.StagedPath, error) {
	parts := strings.Split(path.Clean(p), "/")
	for i := 1; i < len(parts); i++ {
		id, err := api.ParseAppID(strings.Replace(parts[i], "job_", "application_", 1))
		if err != nil || !slices.Contains(stagingParents, parts[i-1]) {
			continue
		}
		staged := record.StagedPath{
			StagingDir: record.StagingDir{App: id, User: user}, Name: path.Clean(strings.Join(parts[i+1:], "/")),
		}
		if staged.Name == "." {
			return staged, nil
		}
		if err := api.ValidateFileNames([]string{staged.Name}); err != nil {
			return record.StagedPath{}, invalid("", "%v", err)
		}
		return staged, nil
	}
	return record.StagedPath{}, api.Errorf(api.CodeUnsupported, "",
		"%.1024s is not in an application's staging directory, and rmserver stores no other files; "+
			"for a file of this machine write file:/// and its whole path, and for another file system its whole URL", p)
}

// stagedPathOf authorizes a caller, and returns what the path names for it.
func (s *Service) stagedPathOf(caller *auth.Caller, p string) (record.StagedPath, error) {
	if err := s.Authorize(caller, UsersAndContainers, Target{}); err != nil {
		return record.StagedPath{}, err
	}
	staged, err := parseStagedPath(caller.User, p)
	if err != nil {
		return staged, err
	}
	return staged, s.checkReachesStaging(caller, staged.App)
}

// checkReachesStaging keeps a container from the files of its user's other applications.
// One that submits also reaches those of its children, and of what is yet to be submitted.
func (s *Service) checkReachesStaging(caller *auth.Caller, id api.AppID) error {
	if caller.Kind() == auth.Staging && caller.App != id {
		return forbidden("the token is that of %v, and does not reach the files of %v; stage the file for this application", caller.App, id)
	}
	if caller.Kind() != auth.Submitter {
		return nil
	}
	var live bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { _, _, live = c.Owner(id) })
	if !live {
		return nil
	}
	return s.authorizeSubmitter(caller, Owners, Target{App: id})
}
