package service

import (
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// This file maps a submission to its record and back, once in each direction.

// specFromSubmission turns a valid submission into its record. Equal submissions give equal records.
func specFromSubmission(sub *api.Submission, user string) *record.Spec {
	id, _ := api.ParseAppID(sub.ID) // a schedule's application has none
	spec := &record.Spec{
		ID:          id,
		User:        user,
		Name:        sub.Name,
		Type:        sub.Type,
		Queue:       sub.Queue,
		Priority:    sub.Priority,
		Tags:        normalizeTags(sub.Tags.Tag),
		Launch:      cluster.LaunchRecord(sub.Launch.WithUnixScripts()),
		Size:        record.SizeFromWire(sub.Size),
		Instances:   max(sub.Instances, 1),
		Master:      sub.Master,
		MaxAttempts: max(sub.MaxAttempts, 1),
		Label:       sub.NodeLabel,
		Locality:    record.Locality(sub.Locality),
		GraceMs:     asMs(sub.GraceSeconds),
		NeedsJava:   needsJava(&sub.Launch),
	}
	spec.Launch.Expand = !sub.Launch.Verbatim && sub.Launch.Hadoop == nil && sub.Launch.HasMarkers()
	setSpecTimeouts(spec, sub.Timeouts.Timeout)
	return spec
}

// needsJava reports whether a launch of Hadoop's runs the node's Java, as the masters of Spark, Flink and MapReduce do.
func needsJava(launch *api.Launch) bool {
	const variable = "JAVA_HOME"
	return launch.Hadoop != nil && strings.Contains(launch.Commands.Command, variable) && launch.Environment[variable] == ""
}

// submissionFromSpec returns all of a spec but its id, its secrets and the content that it refers to.
func submissionFromSpec(spec *record.Spec) api.Submission {
	return api.Submission{
		Name:         spec.Name,
		Type:         spec.Type,
		Queue:        spec.Queue,
		Priority:     spec.Priority,
		Tags:         api.Tags{Tag: spec.Tags},
		Launch:       launchFromRecord(&spec.Launch),
		Size:         spec.Size.Wire(),
		Instances:    spec.Instances,
		Master:       spec.Master,
		MaxAttempts:  spec.MaxAttempts,
		NodeLabel:    spec.Label,
		Locality:     api.Locality(spec.Locality),
		GraceSeconds: asSeconds(spec.GraceMs),
		Timeouts:     api.TimeoutSettings{Timeout: specTimeouts(spec)},

		SubmitsApplications: spec.SubmitsAs != nil,
		OverRPC:             spec.Launch.Hadoop,
	}
}

// normalizeTags returns tags as a sorted set, in lower case.
func normalizeTags(tags []string) []string {
	var normalized []string
	for _, tag := range tags {
		normalized = append(normalized, strings.ToLower(tag))
	}
	slices.Sort(normalized)
	return slices.Compact(normalized)
}

// launchFromRecord leaves the secrets out.
func launchFromRecord(stored *record.Launch) api.Launch {
	launch := api.Launch{Commands: api.Commands{Command: stored.Command}, Environment: stored.Environment, Files: stored.Files}
	launch.Verbatim = !stored.Expand && launch.HasMarkers()
	if len(stored.Resources) > 0 {
		launch.LocalResources = make(api.LocalResources, len(stored.Resources))
	}
	for name, r := range stored.Resources {
		launch.LocalResources[name] = api.LocalResource{
			URL: r.URL, Type: api.ResourceType(r.Type), Visibility: api.Visibility(r.Visibility),
			Size: r.Size, Timestamp: r.Timestamp, Pattern: r.Pattern,
		}
	}
	return launch
}

func asSeconds(ms *int64) *float64 {
	if ms == nil {
		return nil
	}
	return new(float64(*ms) / 1000)
}

func asMs(seconds *float64) *int64 {
	if seconds == nil {
		return nil
	}
	return new(int64(math.Round(*seconds * 1000)))
}
