package api

// Feature names something that not every resource manager can do.
type Feature string

// The features that rmserver lists in [ClusterInfo].
const (
	FeaturePlainCommands    Feature = "plain-commands"     // instances, files, exit codes and end reasons
	FeatureSubmitTimeouts   Feature = "submit-timeouts"    // deadlines set with the submission
	FeatureRemoveTimeout    Feature = "remove-timeout"     // UNLIMITED as an expiry time
	FeatureSubmissions      Feature = "submissions"        // a submission can be read back
	FeatureLogs             Feature = "logs"               // container logs through the server
	FeatureWaitTimes        Feature = "wait-times"         // of applications and queues
	FeatureDiagnosis        Feature = "diagnosis"          // why an application waits
	FeatureLiveActivities   Feature = "live-activities"    // traced on demand, with codes and filters
	FeatureLocality         Feature = "locality"           // preferred nodes and racks in a submission
	FeatureConfVersions     Feature = "conf-versions"      // If-Match on scheduler-conf
	FeatureMixedCapacities  Feature = "mixed-capacities"   // siblings may mix modes, and total anything
	FeatureLiveSettings     Feature = "live-settings"      // yarn-site.xml's scheduler keys in scheduler-conf
	FeatureMasters          Feature = "masters"            // register, allocate and unregister over REST
	FeatureHeartbeatControl Feature = "adaptive-heartbeat" // the heartbeat policy and its figures
	FeatureQueueRunTimeouts Feature = "queue-run-timeouts" // QUEUE_TIME and RUN_TIME
	FeatureGrace            Feature = "grace"              // a grace period for each application
	FeatureSecrets          Feature = "secrets"            // variables that no reply shows
	FeatureSchedules        Feature = "schedules"          // recurring submissions
	FeatureLocalResources   Feature = "local-resources"    // files and archives that nodes fetch, as Hadoop's do
	FeatureManaged          Feature = "managed-settings"   // a record of which settings of an application Terraform manages
	FeatureChildren         Feature = "children"           // a job submits applications as its owner, which end with it
	FeatureTagClaims        Feature = "tag-claims"         // a submission on condition that no newer application has a tag
)

// The features that every release of rmserver has, and so does not list.
const (
	FeatureCaller    Feature = "caller"     // the server says who it takes a caller for
	FeatureNodeDrain Feature = "node-drain" // nodes are drained and returned to service over REST
	FeatureTokens    Feature = "tokens"     // bearer tokens are created, listed and revoked
	FeatureBackup    Feature = "backup"     // the store can be downloaded

	FeatureQueues     Feature = "queues"      // the tree of queues can be read and configured
	FeaturePriorities Feature = "priorities"  // applications are served by priority
	FeatureNodeLabels Feature = "node-labels" // an application can be confined to labelled nodes
)

// FeatureFrameworks means that the launchers of Spark, Flink and MapReduce can submit to the server.
// rmserver lists it while it has Hadoop's RPC on.
const FeatureFrameworks Feature = "frameworks"

// Support says whether a feature can be used, and who provides it.
type Support string

// The levels of support.
const (
	SupportNative   Support = "native"   // the server provides it
	SupportEmulated Support = "emulated" // the client builds it from what the server does provide
	SupportAbsent   Support = "absent"
)

// Capability is the support for one feature.
type Capability struct {
	Support Support
	// Reason says in whole sentences why a feature is absent and what comes closest,
	// or how it is emulated and what the limits are. A native feature may have none.
	Reason string
}

// ServerKind names an implementation of the resource manager.
type ServerKind string

// The kinds of servers.
const (
	ServerRmserver ServerKind = "rmserver"
	ServerHadoop   ServerKind = "Hadoop"
)

// Capabilities says what a client can do with its server.
type Capabilities struct {
	Kind ServerKind
	// Version is the server's own: rmserver's release, or Hadoop's.
	Version string
	// Info is the reply by which the client recognized the server.
	Info ClusterInfo
	// Features holds the support for each feature that is known. Read it with [Capabilities.Of].
	Features map[Feature]Capability
}

// Server names the server for a message, as in "Hadoop 3.4.2".
func (c Capabilities) Server() string { return string(c.Kind) + " " + c.Version }

// Of returns the support for f. A feature that the server has never heard of is absent.
func (c Capabilities) Of(f Feature) Capability {
	if capability, ok := c.Features[f]; ok {
		return capability
	}
	return Capability{Support: SupportAbsent, Reason: "This release of " + string(c.Kind) + " does not have it."}
}

// Has reports whether f can be used, natively or by emulation.
func (c Capabilities) Has(f Feature) bool { return c.Of(f).Support != SupportAbsent }

// Native reports whether the server itself provides f.
func (c Capabilities) Native(f Feature) bool { return c.Of(f).Support == SupportNative }
