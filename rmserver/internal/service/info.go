package service

import (
	"context"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

// hadoopVersion is the release of Hadoop whose replies ours follow.
const hadoopVersion = "3.5.0"

var features = []api.Feature{
	api.FeaturePlainCommands, api.FeatureSubmitTimeouts, api.FeatureRemoveTimeout, api.FeatureSubmissions,
	api.FeatureLogs, api.FeatureWaitTimes, api.FeatureDiagnosis, api.FeatureLiveActivities, api.FeatureLocality,
	api.FeatureConfVersions, api.FeatureMixedCapacities, api.FeatureLiveSettings, api.FeatureMasters,
	api.FeatureHeartbeatControl, api.FeatureQueueRunTimeouts, api.FeatureGrace, api.FeatureSecrets,
	api.FeatureSchedules, api.FeatureManaged, api.FeatureLocalResources, api.FeatureTagClaims, api.FeatureChildren,
}

// Info describes a server.
type Info struct {
	api.ClusterInfo
	Store string // bbolt or etcd
}

// Info describes this server, which is the active one.
func (s *Service) Info(_ context.Context, caller *auth.Caller) (Info, error) {
	if err := s.Authorize(caller, UsersAndAgents, Target{}); err != nil {
		return Info{}, err
	}
	info := newInfo(s.cfg.Version, s.manager.Epoch(), "ACTIVE", s.store.Kind())
	info.StoreSpace = s.manager.StoreSpace()
	if s.cfg.HadoopRPC.On() {
		info.Features = slices.Concat(features, []api.Feature{api.FeatureFrameworks})
	}
	return info, nil
}

// StandbyInfo describes a standby server, which has no [Service]. Anyone may see it.
func StandbyInfo(version string, started time.Time) Info {
	return newInfo(version, started.UnixMilli(), "STANDBY", "etcd")
}

func newInfo(version string, started int64, haState, storeKind string) Info {
	return Info{
		ClusterInfo: api.ClusterInfo{
			ID: started, StartedOn: started, State: "STARTED", HAState: haState,
			Version: version, HadoopVersion: hadoopVersion, Features: features,
		},
		Store: storeKind,
	}
}
