// Package webproxy shows the web pages of the ApplicationMasters that run on a node.
//
// Spark and MapReduce answer only requests that come from YARN's web proxy. The node is that proxy, and not the
// server: a job's scripts then run in another origin than the server's UI, and a job can make the proxy reach
// only the network that its containers are on. Whoever has a link of package pagelink may see that one job.
package webproxy

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/pagelink"
)

// Pattern matches the paths that [Handler] serves.
const Pattern = "/proxy/{app}/"

const (
	dialTimeout    = 10 * time.Second
	replyTimeout   = time.Minute
	maxHeaderBytes = 64 << 10
)

// Config is what the proxy knows of its node.
type Config struct {
	// Source is the node's address, by which masters recognize the proxy.
	Source net.IP
	// Secret returns the one that signs this node's links, or "" until the node has registered.
	Secret func() string
	Runs   func(api.AppID) bool
}

type handler struct {
	Config
	transport *http.Transport
}

// Handler returns the handler of [Pattern].
func Handler(cfg Config) http.Handler {
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: cfg.Source}, Timeout: dialTimeout}
	return &handler{cfg, &http.Transport{
		DialContext: dialer.DialContext, DisableKeepAlives: true, DisableCompression: true,
		TLSHandshakeTimeout: dialTimeout, ResponseHeaderTimeout: replyTimeout, MaxResponseHeaderBytes: maxHeaderBytes,
	}}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	app, err := api.ParseAppID(r.PathValue("app"))
	key, inLink := keyOf(r)
	page := pagelink.Page(h.Secret(), app, key)
	switch {
	case err != nil || page == nil:
		http.Error(w, `A job's page opens only by the tracking URL that the server gives to the job's owner and to administrators. `+
			`It is in the web UI, and in "rmserver application status".`, http.StatusForbidden)
		return
	case !h.Runs(app):
		http.Error(w, fmt.Sprintf(`%v has ended, and its page with it. For its logs, run "rmserver logs %[1]v".`, app), http.StatusGone)
		return
	}
	prefix := pagelink.Path(app)
	if inLink { // the job's own links lack the key
		//nolint:gosec // not Secure, since the node's port has no TLS
		http.SetCookie(w, &http.Cookie{Name: pagelink.Parameter, Value: key, Path: prefix, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	proxy := httputil.ReverseProxy{
		Transport: h.transport,
		Rewrite:   func(p *httputil.ProxyRequest) { rewriteRequest(p, prefix, page) },
		ModifyResponse: func(reply *http.Response) error {
			rewriteReply(reply, prefix, page)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, fmt.Sprintf("The node cannot reach the page of %v at %v: %v.", app, page, err), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(w, r)
}

func keyOf(r *http.Request) (key string, inLink bool) {
	if key := r.URL.Query().Get(pagelink.Parameter); key != "" {
		return key, true
	}
	if cookie, err := r.Cookie(pagelink.Parameter); err == nil {
		return cookie.Value, false
	}
	return "", false
}

func rewriteRequest(p *httputil.ProxyRequest, prefix string, page *url.URL) {
	target := p.Out.URL
	target.Path, target.RawPath = strings.TrimPrefix(target.Path, prefix), strings.TrimPrefix(target.RawPath, prefix)
	query := target.Query()
	isLink := query.Has(pagelink.Parameter) && target.Path == "/"
	if query.Has(pagelink.Parameter) {
		query.Del(pagelink.Parameter)
		target.RawQuery = query.Encode()
	}
	p.SetURL(page)
	if isLink { // the slash is the link's, and the page may be a file
		target.Path, target.RawPath = page.Path, page.RawPath
	}
	// A browser sends its cookies to every port of a host, so they may be meant for another program.
	p.Out.Header.Del("Cookie")
	p.Out.Header.Del("Authorization")
}

// rewriteReply drops the headers that reach beyond the job's pages, and keeps
// a browser with the proxy when the master redirects it to another of them.
func rewriteReply(reply *http.Response, prefix string, page *url.URL) {
	reply.Header.Del("Set-Cookie")
	reply.Header.Del("Service-Worker-Allowed") // a script could stay in the browser, and see the links of later jobs
	to, err := reply.Location()
	if err != nil || to.Host != page.Host {
		return
	}
	path := strings.TrimPrefix(to.RequestURI(), prefix) // some masters add it themselves
	reply.Header.Set("Location", prefix+strings.TrimPrefix(path, strings.TrimSuffix(page.EscapedPath(), "/")))
}
