// Package webui serves the web UI: the files under static, as they are. They
// hold no data of the cluster, so they need no token. All that a page shows or
// changes goes from the browser through the public REST API.
//
// The scripts are ES modules, and main.js is the entry point. Each file under pages
// loads data and turns it into DOM nodes; lib/dom.js updates the document to match
// them. No script parses HTML, and the browser is told to refuse if one tried.
// With TypeScript installed, tsc -p jsconfig.json checks their types.
package webui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// Path is where the UI is served. What a page shows is named after a #.
const Path = "/ui/"

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed static
var static embed.FS

// contentTypes does not depend on the machine's mime.types, as a browser runs no module of another type.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// redirects maps the paths of Hadoop's pages to ours.
var redirects = map[string]string{
	"/":                     "",
	"/ui":                   "",
	"/cluster":              "#/apps",
	"/cluster/apps":         "#/apps",
	"/cluster/app/{app}":    "#/apps/",
	"/proxy/{app}":          "#/apps/",
	"/cluster/apps/{state}": "#/apps?state=",
	"/cluster/cluster":      "",
	"/cluster/nodes":        "",
	"/cluster/scheduler":    "",
}

// Wrap serves the UI in front of api, which gets every other request.
func Wrap(api http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+Path, serveFile)
	for from, page := range redirects {
		redirect := func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", Path+page+url.PathEscape(r.PathValue("app")+r.PathValue("state")))
			w.WriteHeader(http.StatusFound)
		}
		if from != "/" {
			mux.HandleFunc("GET "+from, redirect)
		}
		if from+"/" != Path {
			mux.HandleFunc("GET "+strings.TrimSuffix(from, "/")+"/{$}", redirect)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			api.ServeHTTP(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, Path)
	if name == "" {
		name = "index.html"
	}
	h := w.Header()
	h.Set("Content-Security-Policy", contentSecurityPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	data, err := fs.ReadFile(static, "static/"+name)
	if err != nil {
		http.Error(w, "There is no such page. The web UI begins at "+Path, http.StatusNotFound)
		return
	}
	h.Set("Content-Type", contentTypes[path.Ext(name)])
	h.Set("Cache-Control", "no-cache") // ask each time, so that an upgrade never mixes old modules with new
	h.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(data)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
