package rest

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Info reads the description of the server, and refuses a Router of Hadoop's Federation.
//
// A Router has the same routes with other replies, and leaves the applications of a sub-cluster
// that is down out of its lists. A client could not tell whether a job has run.
func (b Backend) Info(ctx context.Context) (api.ClusterInfo, error) {
	r := transport.Request{Method: http.MethodGet, Path: "/info"}
	_, body, err := b.conn.Send(ctx, r)
	if e, ok := errors.AsType[*api.Error](err); ok && e.Exception == "NotImplementedException" { // a Router before 3.4
		return api.ClusterInfo{}, b.refuseRouter(nil)
	}
	if err != nil {
		return api.ClusterInfo{}, err
	}
	if names := subClustersIn(body); len(names) > 0 {
		return api.ClusterInfo{}, b.refuseRouter(names)
	}
	return transport.DecodeReply[api.ClusterInfo](b.conn, r, body, "clusterInfo")
}

// subClustersIn returns the ids of the sub-clusters that a Router's description lists. Any other reply has none.
func subClustersIn(info []byte) (ids []string) {
	reply, _ := transport.Decode[struct {
		SubCluster []struct{ SubClusterID string }
	}](info)
	for _, subCluster := range reply.SubCluster {
		ids = append(ids, subCluster.SubClusterID)
	}
	slices.Sort(ids)
	return ids
}

func (b Backend) refuseRouter(subClusters []string) error {
	which := "one sub-cluster"
	if len(subClusters) > 0 {
		which += " (" + strings.Join(subClusters, ", ") + ")"
	}
	return api.Errorf(api.CodeUnsupported, "", "%s is a Router of YARN Federation, which is not supported; "+
		"give the addresses of the ResourceManagers of %s in its place", b.conn, which)
}
