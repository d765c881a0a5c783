package service

import (
	"net/url"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/pagelink"
)

// pageSecret signs the links to the pages that a node's proxy shows.
func (s *Service) pageSecret(node string) string { return s.auth.Sign([]byte("pages of " + node)) }

// withPageLink sends those who manage a running application to its master's page through the proxy
// on the master's node. The link is all that the proxy asks for, so nobody else gets it.
func (s *Service) withPageLink(caller *auth.Caller, app App) App {
	if app.TrackingURL == "" || app.State.Ended() || !mayProxy(app.TrackingURL) {
		return app
	}
	if s.Authorize(caller, Owners, Target{App: app.AppID}) != nil {
		return app
	}
	if address := s.NodeAddress(app.AMNode); address != "" {
		app.TrackingURL = pagelink.New(address, s.pageSecret(app.AMNode), app.AppID, app.TrackingURL)
	}
	return app
}

// mayProxy leaves out the ports of the system's services, where no job listens. A firewall may keep
// containers from those, and the agent must not call them in their place.
func mayProxy(page string) bool {
	const firstUserPort = 1024
	parsed, err := url.Parse(page)
	if err != nil {
		return false
	}
	port, _ := strconv.Atoi(parsed.Port())
	return port >= firstUserPort
}
