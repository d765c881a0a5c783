package transport

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// clusterPath follows /ws/v1, or what a gateway has in its place.
const clusterPath = "/cluster"

// endpoint is one server of a cluster, or a gateway in front of it.
type endpoint struct {
	root *url.URL
	api  *url.URL // where [api.BasePath] is served
	// activity counts its replies and the parts of its downloads. While that grows, it is alive.
	activity atomic.Int64
}

func (e *endpoint) String() string { return e.root.String() }

// serves reports whether u lies on the endpoint's server.
func (e *endpoint) serves(u *url.URL) bool {
	return u != nil && strings.EqualFold(u.Hostname(), e.root.Hostname()) && portOf(u) == portOf(e.root)
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

// endpoints are all that are configured, and remember which to try first.
type endpoints struct {
	all   []*endpoint
	first atomic.Int32
}

func newEndpoints(addresses []string, basePath string) (*endpoints, error) {
	if strings.ContainsAny(basePath, "?#@") || strings.Contains(basePath, "://") {
		return nil, fmt.Errorf("the base path must be a path alone, such as /gateway/default%s; the host belongs in endpoints", knoxPath)
	}
	ends := &endpoints{}
	for _, address := range addresses {
		root, err := parseEndpoint(address)
		if err != nil {
			return nil, err
		}
		served := *root
		switch {
		case strings.TrimSpace(basePath) != "":
			joined := strings.TrimRight(root.Path+"/"+strings.Trim(basePath, "/ "), "/")
			served.Path = strings.TrimSuffix(joined, clusterPath) + clusterPath
		case strings.HasSuffix(strings.TrimSuffix(root.Path, clusterPath), knoxPath):
			served.Path = strings.TrimSuffix(root.Path, clusterPath) + clusterPath
		default:
			served.Path += api.BasePath
		}
		ends.all = append(ends.all, &endpoint{root: root, api: &served})
	}
	return ends, nil
}

// knoxPath ends the address that Knox gives for the API, which then needs no base path.
const knoxPath = "/resourcemanager/v1"

func (e *endpoints) String() string {
	names := make([]string, len(e.all))
	for i, end := range e.all {
		names[i] = end.String()
	}
	return strings.Join(names, " or ")
}

func (e *endpoints) hosts() []string {
	hosts := make([]string, len(e.all))
	for i, end := range e.all {
		hosts[i] = end.root.Hostname()
	}
	return hosts
}

// inOrder returns a copy of the list that begins with the endpoint to try first.
func (e *endpoints) inOrder() []*endpoint {
	first := e.first.Load()
	return slices.Concat(e.all[first:], e.all[:first])
}

// Addresses returns the HOST:PORT of each endpoint, beginning with the one that was last seen active.
func (c *Conn) Addresses() []string {
	var addresses []string
	for _, end := range c.endpoints.inOrder() {
		addresses = append(addresses, net.JoinHostPort(end.root.Hostname(), portOf(end.root)))
	}
	return addresses
}

// Endpoints returns the URL of each endpoint, in the order of [Conn.Addresses].
func (c *Conn) Endpoints() []string {
	var urls []string
	for _, end := range c.endpoints.inOrder() {
		urls = append(urls, end.String())
	}
	return urls
}

// prefer has later requests try end first.
func (e *endpoints) prefer(end *endpoint) { e.first.Store(int32(slices.Index(e.all, end))) }

// demote has later requests begin with the endpoint after end, unless another is preferred already.
func (e *endpoints) demote(end *endpoint) {
	i := slices.Index(e.all, end)
	e.first.CompareAndSwap(int32(i), int32((i+1)%len(e.all)))
}

// serve reports whether u lies on the server of one of them.
func (e *endpoints) serve(u *url.URL) bool {
	return slices.ContainsFunc(e.all, func(end *endpoint) bool { return end.serves(u) })
}

// ValidateEndpoint checks an address for [Config.Endpoints].
func ValidateEndpoint(address string) error {
	_, err := parseEndpoint(address)
	return err
}

func parseEndpoint(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	// A malformed address may hold credentials too, and must not be quoted whole.
	if at := strings.LastIndexByte(address, '@'); at >= 0 && (err != nil || u.User != nil || u.Host == "") {
		return nil, fmt.Errorf("the endpoint at %s holds credentials; give them as user, with password or token, instead", address[at+1:])
	}
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
		if before, _, found := strings.Cut(address, "?"); found { // Hadoop takes a token there
			address = before + "?…"
		}
		return nil, fmt.Errorf("%q is not an endpoint; write it as http://127.0.0.1:8088", address)
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), api.BasePath)
	u.RawPath, u.ForceQuery = "", false
	return u, nil
}
