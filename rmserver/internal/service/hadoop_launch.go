package service

import (
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/pagelink"
)

// addHadoopLaunch adds the server's part of Hadoop's contract to the manifest of a launch that came over RPC.
func (s *Service) addHadoopLaunch(manifest *api.LaunchManifest, order *cluster.Order) {
	manifest.Hadoop = &api.HadoopLaunch{
		Credentials: order.Launch.Credentials, ShuffleToken: order.Launch.ShuffleToken, Tokens: s.hadoopTokens(order),
	}
	if order.Master {
		env := manifest.Launch.Environment
		env["APP_SUBMIT_TIME_ENV"] = strconv.FormatInt(order.Submitted, 10)
		// A master starts the links in its pages with this path.
		env["APPLICATION_WEB_PROXY_BASE"] = pagelink.Path(order.ID.Attempt.App)
	}
}
