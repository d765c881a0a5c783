//go:build all

package frameworks

import (
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

var scriptSource = regexp.MustCompile(`<script[^>]* src="([^"]+)"`)

// checkSparksPage follows a job's tracking URL as a browser does. Its requests come from an address
// that no node has, and Spark knows the machines that it answers only by their addresses.
func (c *cluster) checkSparksPage(id, name string) {
	c.t.Helper()
	jar, err := cookiejar.New(nil)
	check(c.t, err)
	elsewhere := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 77)}}
	browser := http.Client{Jar: jar, Transport: &http.Transport{DialContext: elsewhere.DialContext, DisableKeepAlives: true}}
	at := &url.URL{}
	open := func(link, want string) string {
		c.t.Helper()
		target, err := at.Parse(link)
		check(c.t, err)
		reply, err := browser.Get(target.String())
		check(c.t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		check(c.t, err)
		at = reply.Request.URL
		if reply.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			c.t.Errorf("%s led to %s, with %s and without %q:\n%.1000s", link, at, reply.Status, want, body)
		}
		return string(body)
	}

	app, err := c.As(owner).Client.App(c.t.Context(), id)
	check(c.t, err)
	page := open(app.TrackingURL, name+" - Spark Jobs")
	if script := scriptSource.FindStringSubmatch(page); script != nil {
		open(script[1], "function")
	} else {
		c.t.Error("Spark's page has no script")
	}
	open("/proxy/"+id+"/api/v1/applications", id)
}
