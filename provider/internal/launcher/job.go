// Package launcher knows how Spark, Flink and MapReduce submit a job to YARN: which program does it,
// and with which arguments and environment. It knows nothing of Terraform.
package launcher

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Framework is the name of a framework, as its block spells it.
type Framework string

// The frameworks whose jobs can be launched.
const (
	Spark     Framework = "spark"
	Flink     Framework = "flink"
	MapReduce Framework = "mapreduce"
)

// Job is what a launcher is asked to submit.
type Job struct {
	Framework Framework

	// Application is the script or jar, as a local file or a URL.
	Application string
	MainClass   string
	Args        []string
	Conf        map[string]string

	// Only Spark takes these.
	PyFiles, Jars, Files, Archives []string

	// Submission gives the name, queue, priority, tags, node label, environment and number of attempts.
	// On rmserver it also gives the timeouts, the grace period and the claim.
	Submission api.Submission
}
