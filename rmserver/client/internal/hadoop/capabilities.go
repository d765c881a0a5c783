package hadoop

import (
	"context"
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// features says how each feature of rmserver fares on Hadoop with the Capacity Scheduler. Refusals take their words from here.
var features = map[api.Feature]api.Capability{
	api.FeatureMasters:        native("An ApplicationMaster must speak Hadoop's RPC, not the REST protocol of package am."),
	api.FeatureLocalResources: native("Only an ApplicationMaster gets them, not a plain command."),
	api.FeatureQueues:         native("Their configuration needs a store that can be changed: see yarn.scheduler.configuration.store.class."),
	api.FeaturePriorities:     native("The highest is yarn.cluster.max-application-priority, which is 0 by default."),
	api.FeatureNodeLabels:     native("They need yarn.node-labels.enabled."),
	api.FeatureFrameworks:     native("Each framework's launcher must be installed where its jobs are submitted."),

	api.FeaturePlainCommands:  emulated("The command runs through Hadoop's DistributedShell ApplicationMaster."),
	api.FeatureSubmitTimeouts: emulated("The lifetime is set right after the submission. If that fails, the application is killed."),
	api.FeatureLogs:           emulated("Logs are read from the NodeManagers, which must be reachable."),
	api.FeatureWaitTimes:      emulated("Only the time from submission to launch is known, which is an upper bound on the wait."),
	api.FeatureDiagnosis:      emulated("The reason is worked out from the nodes, the queues and a pass of the scheduler."),
	api.FeatureLiveActivities: emulated("A read waits for the scheduler's next real pass, which comes with a node's heartbeat."),
	api.FeatureConfVersions:   emulated("Versions are compared just before the write, so a write between the two goes unseen."),
	api.FeatureTagClaims:      emulated("Of two equal submissions at once, the later is killed as soon as it is accepted, and may have started."),

	api.FeatureRemoveTimeout:    absent("Hadoop can move a deadline but never remove one. A long lifetime comes closest."),
	api.FeatureSubmissions:      absent("Hadoop does not say what an application runs."),
	api.FeatureLocality:         absent("A submission to Hadoop cannot prefer nodes or racks. A node label can confine it to some."),
	api.FeatureHeartbeatControl: absent("Hadoop's heartbeat intervals are fixed in yarn-site.xml."),
	api.FeatureQueueRunTimeouts: absent("Hadoop's only timeout is lifetime, which counts from submission."),
	api.FeatureGrace:            absent("Hadoop has one grace period for each node, yarn.nodemanager.sleep-delay-before-sigkill.ms."),
	api.FeatureSecrets:          absent("Hadoop copies a container's variables to its logs. Let the command fetch its secrets itself."),
	api.FeatureLiveSettings:     absent("Hadoop reads this from yarn-site.xml when it starts."),
	api.FeatureSchedules:        absent("Hadoop submits nothing by itself. A scheduler such as cron can call rmserver run."),
	api.FeatureMixedCapacities:  absent("Hadoop lets siblings mix kinds of capacity only from 3.4, with legacy queue mode turned off."),
	api.FeatureChildren:         absent("Hadoop ties no application to the one that submitted it. Let a scheduler such as cron run the steps."),
	api.FeatureManaged:          absent("Hadoop keeps no record of which settings Terraform manages."),
	api.FeatureCaller:           absent("Hadoop does not say who it takes a caller for."),
	api.FeatureNodeDrain:        absent("Hadoop drains the nodes in its exclude file. Edit that and run: yarn rmadmin -refreshNodes -g"),
	api.FeatureTokens:           absent("Hadoop has no bearer tokens. It authenticates with Kerberos and delegation tokens."),
	api.FeatureBackup:           absent("Hadoop does not serve its state. Back up the store that yarn.resourcemanager.store.class names."),
}

func native(limits string) api.Capability {
	return api.Capability{Support: api.SupportNative, Reason: limits}
}

func emulated(how string) api.Capability {
	return api.Capability{Support: api.SupportEmulated, Reason: how}
}

func absent(why string) api.Capability {
	return api.Capability{Support: api.SupportAbsent, Reason: why}
}

// Capabilities returns those of the Hadoop that info describes.
func (b *Backend) Capabilities(ctx context.Context, info api.ClusterInfo) (api.Capabilities, error) {
	scheduler, err := b.scheduler(ctx)
	if err != nil {
		return api.Capabilities{}, err
	}
	offered := maps.Clone(features)
	for f := range offered {
		if reason := scheduler.lacks(f); reason != "" {
			offered[f] = absent(reason)
		}
	}
	return api.Capabilities{Kind: api.ServerHadoop, Version: info.HadoopVersion, Info: info, Features: offered}, nil
}

// unsupported refuses a field that needs a feature which Hadoop lacks.
func unsupported(f api.Feature, field string) error {
	return api.Errorf(api.CodeUnsupported, field, "%s", features[f].Reason)
}
