package transport

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	// maxMessageBytes is more than Hadoop needs to say what is wrong with a configuration.
	maxMessageBytes = 1000
	// minMaskedSecret spares short secrets: masking a password such as "user" in a sentence would reveal it.
	minMaskedSecret = 8
)

var (
	pageTitle  = regexp.MustCompile(`(?is)<title[^>]*>([^<]*)</title>`)
	badTicket  = regexp.MustCompile(`GSSException|Invalid server principal`) // to which Hadoop answers 403
	stackTrace = regexp.MustCompile(`\n\s+at \S+\(`)
)

func remoteException(body []byte) *api.Error {
	var reply struct{ RemoteException *api.Error }
	_ = json.Unmarshal(body, &reply) // any other text names no exception
	return reply.RemoteException
}

// refusal turns whatever came with a bad status into a code and one line.
func (c *Conn) refusal(resp *http.Response, body []byte) *api.Error {
	e := remoteException(body)
	if e != nil && e.Code != "" { // rmserver's refusals need no interpretation
		e.Status = resp.StatusCode
		return e
	}
	req := cmp.Or(resp.Request, &http.Request{URL: c.endpoints.all[0].root})
	answered := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", Origin(req.URL), resp.StatusCode, http.StatusText(resp.StatusCode)))
	code := codeOfStatus(resp.StatusCode)

	if e != nil {
		e.Message = cmp.Or(c.oneLine(e.Message, req), "the server gave no cause but "+strconv.Quote(e.Exception))
		switch {
		case code == api.CodeNoRoute: // only a resource manager's own 404 means that the object is gone
			code = api.CodeNotFound
		case code == api.CodeUnauthenticated && strings.Contains(e.Message, "not authorized"):
			code = api.CodeForbidden // Hadoop also answers 401 to a known user who lacks a permission
		}
	} else {
		text, isPage := textOfPage(body)
		text = c.oneLine(text, req)
		switch {
		case text == "" || isPage && strings.HasSuffix(text, http.StatusText(resp.StatusCode)):
			text = answered
		case isPage || code == api.CodeUnauthenticated:
			text = answered + ": " + text
		}
		e = &api.Error{Message: text}
	}

	if code == api.CodeForbidden && badTicket.MatchString(e.Message) {
		code = api.CodeUnauthenticated
	}
	if code == api.CodeUnauthenticated {
		e = &api.Error{Message: e.Message + "; " + c.loginRemedy(resp, req)}
	} else if target, err := resp.Location(); err == nil && resp.StatusCode < http.StatusBadRequest {
		e.Message = fmt.Sprintf("%s, and sends callers to %s; "+
			"give the address of the API itself, which must not lead to a login page", answered, Origin(target))
	} else if req.URL.Scheme == "http" && strings.Contains(e.Message, "HTTP request to an HTTPS server") {
		e.Message = req.URL.Host + " speaks only TLS; begin its address with https://"
	} else if resp.StatusCode == http.StatusProxyAuthRequired {
		e.Message = answered + "; give the proxy's user and password in its URL, or list this host in no_proxy or NO_PROXY"
	}
	e.Code, e.Status = code, resp.StatusCode
	return e
}

// textOfPage returns what an error page is about, or else the body as it is.
func textOfPage(body []byte) (text string, isPage bool) {
	var jetty struct{ Message, Servlet, URL string }
	if json.Unmarshal(body, &jetty) == nil && jetty.Servlet+jetty.URL != "" {
		return html.UnescapeString(jetty.Message), true
	}
	text = strings.TrimLeft(string(body), "\ufeff \t\r\n")
	if !strings.HasPrefix(text, "<") {
		return text, false
	}
	if title := pageTitle.FindStringSubmatch(text); title != nil {
		return html.UnescapeString(title[1]), true
	}
	return "", true
}

// oneLine makes a server's text fit for a message. A gateway may quote the request, with its credentials.
func (c *Conn) oneLine(text string, req *http.Request) string {
	_, ticket, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	secrets := append([]string{ticket, req.Header.Get(delegationHeader)}, c.credential.get().secrets...)
	for _, cookie := range req.Cookies() {
		secrets = append(secrets, cookie.Value)
	}
	for _, secret := range secrets {
		if len(secret) >= minMaskedSecret {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	if trace := stackTrace.FindStringIndex(text); trace != nil {
		text = text[:trace[0]]
	}
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if len(text) > maxMessageBytes {
		text = text[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func (c *Conn) loginRemedy(resp *http.Response, req *http.Request) string {
	sent, _, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	atNode, credential := !c.endpoints.serve(req.URL), c.credential.get()
	switch {
	case sent == "Negotiate":
		return "it refused the Kerberos ticket, so check kerberos_service_principal and this machine's clock"
	case Challenges(resp, "Negotiate") && atNode:
		return "it asks for Kerberos, so log in by keytab or kinit, " +
			"and list this host in kerberos_node_hosts or YARN_KERBEROS_NODE_HOSTS"
	case atNode:
		return "tokens and passwords go only to the endpoints"
	case Challenges(resp, "Negotiate") && credential.name != "":
		return "it asks for Kerberos, so drop the " + credential.name +
			", and run kinit, or set kerberos_keytab or YARN_KERBEROS_KEYTAB"
	case Challenges(resp, "Basic") && sent != "Basic":
		return "set user and password, or YARN_USER and YARN_PASSWORD"
	case credential.name != "":
		return "check the user and the " + credential.name
	case Challenges(resp, "Bearer"):
		return "set token or token_file, or YARN_TOKEN or YARN_TOKEN_FILE"
	}
	return "set user or YARN_USER, and the credential that this cluster takes"
}

// Challenges reports whether resp asks for a scheme of authentication.
func Challenges(resp *http.Response, scheme string) bool {
	for challenge := range strings.SplitSeq(strings.Join(resp.Header.Values("WWW-Authenticate"), ","), ",") {
		if name, _, _ := strings.Cut(strings.TrimSpace(challenge), " "); strings.EqualFold(name, scheme) {
			return resp.StatusCode == http.StatusUnauthorized
		}
	}
	return false
}

func codeOfStatus(status int) api.Code {
	switch status {
	case http.StatusBadRequest:
		return api.CodeInvalid
	case http.StatusUnauthorized:
		return api.CodeUnauthenticated
	case http.StatusForbidden:
		return api.CodeForbidden
	case http.StatusNotFound:
		return api.CodeNoRoute
	case http.StatusMethodNotAllowed:
		return api.CodeMethodNotAllowed
	case http.StatusRequestEntityTooLarge:
		return api.CodeBodyTooLarge
	case http.StatusTooManyRequests:
		return api.CodeRateLimited
	}
	return api.CodeInternal
}
