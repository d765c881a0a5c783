package httpapi

import (
	"net"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// GuardBrowsers keeps a web page in the user's browser from driving the server:
// by a cross-origin request, or by DNS rebinding. allowsHost is asked about each
// request's host, in lower case and without the port.
func GuardBrowsers(next http.Handler, allowsHost func(host string) bool) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostOf(r)
		switch {
		case r.Host != "" && !allowsHost(host): // browsers always send a Host
			writeRefusal(w, api.Errorf(api.CodeForbidden, "Host",
				"this server is not known as %q; call it by its address, or start it with --allow-host and that name", host))
		case crossOrigin.Check(r) != nil:
			writeRefusal(w, api.Errorf(api.CodeForbidden, "Origin",
				"a page of another site may not change this cluster; call the server directly"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func hostOf(r *http.Request) string {
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}
