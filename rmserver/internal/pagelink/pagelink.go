// Package pagelink makes and checks the links by which a node's proxy shows an ApplicationMaster's web page.
//
// A link names the page and the application, and is signed with a secret that the server shares with that one
// node. So the node needs no call to the server, and fetches nothing that the server has not named.
package pagelink

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Parameter is the query parameter that holds a link's key.
const Parameter = "page-key"

var encoding = base64.RawURLEncoding

// Path is where a proxy has an application's pages. Spark's scripts depend on its form.
func Path(app api.AppID) string { return "/proxy/" + app.String() }

// New returns the link to page through the node at an address.
func New(nodeAddress, secret string, app api.AppID, page string) string {
	key := encoding.EncodeToString([]byte(page)) + "." + sign(secret, app, page)
	return "http://" + nodeAddress + Path(app) + "/?" + Parameter + "=" + key
}

// Page returns the page that a key names, or nil unless the key was made for the application with this secret.
func Page(secret string, app api.AppID, key string) *url.URL {
	encoded, signature, _ := strings.Cut(key, ".")
	text, err := encoding.DecodeString(encoded)
	if err != nil || secret == "" || !hmac.Equal([]byte(signature), []byte(sign(secret, app, string(text)))) {
		return nil
	}
	page, _ := url.Parse(string(text))
	return page
}

func sign(secret string, app api.AppID, page string) string {
	const signatureBytes = 18 // people copy these links
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(app.String() + " " + page))
	return encoding.EncodeToString(mac.Sum(nil)[:signatureBytes])
}
