package launcher

import (
	"net/url"
	"os"
)

// rmserver's configuration makes its staging area the default file system, though that holds no other files.
// On a Hadoop without HDFS a path such as /data/x is a local one, and these settings make it one here too.
// Flink needs none, since it does not resolve its paths by Hadoop's default.

const defaultFSKey = "fs.defaultFS"

// sparkOnStagingArea names the staging area outright, which frees the default.
func sparkOnStagingArea(d draft) error {
	if d.setting(sparkStaging) == "" {
		d.settings[sparkStaging] = d.access.StagingArea
	}
	if d.ownFS == "" {
		d.settings["spark.hadoop."+defaultFSKey] = "file:///"
	}
	return nil
}

// mapReduceOnStagingArea mounts the staging area in a view of the local file system, since MapReduce stages only
// on the default one. A view resolves relative paths in its user's home, so the working directory is mounted there.
func mapReduceOnStagingArea(d draft) error {
	const (
		view         = "local"
		table        = "fs.viewfs.mounttable." + view + "."
		stagingMount = "/rmserver-staging"
		homes        = "/working-directory"
	)
	if d.ownFS != "" {
		return nil
	}
	workingDir, err := os.Getwd()
	if err != nil {
		return err
	}
	d.settings[defaultFSKey] = "viewfs://" + view
	d.settings[table+"linkFallback"] = "file:///"
	d.settings[table+"link."+stagingMount] = d.access.StagingArea
	d.settings[table+"homedir"] = homes
	d.settings[table+"link."+homes+"/"+d.access.User] = (&url.URL{Scheme: "file", Path: workingDir}).String()
	if d.setting(mapReduceStaging) == "" {
		d.settings[mapReduceStaging] = stagingMount
	}
	return nil
}
