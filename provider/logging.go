package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	// loggedBodyBytes bounds a body in the log, since a list can run to megabytes.
	loggedBodyBytes = 8 << 10
	// secretsField holds the secrets of a launch, at whatever depth of a request.
	secretsField = "secret-environment"
	masked       = "***"
)

// loggingTransport writes each try of a request to Terraform's log: one line at
// debug level, and one with the bodies at trace level. It writes no header.
type loggingTransport struct{ next http.RoundTripper }

func withLogging(network http.RoundTripper) http.RoundTripper { return loggingTransport{network} }

func (t loggingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	sent, err := readAndClose(req.Body)
	if err != nil {
		return nil, err
	}
	if len(sent) > 0 {
		req = req.Clone(ctx)
		req.Body = io.NopCloser(bytes.NewReader(sent))
	}

	began := time.Now()
	var received []byte
	resp, err := t.next.RoundTrip(req)
	if err == nil {
		received, err = readAndClose(resp.Body)
		resp.Body = io.NopCloser(bytes.NewReader(received))
	}

	secrets := credentialsOf(req)
	request := map[string]any{"method": req.Method, "host": req.URL.Host, "path": req.URL.RequestURI()}
	took := time.Since(began).Milliseconds()
	if err != nil {
		tflog.Debug(ctx, "Request got no answer", request, map[string]any{"duration_ms": took, "error": mask(err.Error(), secrets...)})
		return nil, err
	}
	tflog.Debug(ctx, "Request answered", request, map[string]any{"duration_ms": took, "status": resp.StatusCode})
	tflog.Trace(ctx, "Request bodies", request, map[string]any{
		"request_body": loggedBody(req.Header, sent, secrets...), "response_body": loggedBody(resp.Header, received, secrets...),
	})
	return resp, nil
}

func readAndClose(body io.ReadCloser) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	defer func() { _ = body.Close() }()
	return io.ReadAll(body)
}

// loggedBody shows only JSON. Anything else is a gateway's page, or a job's
// output, which holds whatever secrets the job printed.
func loggedBody(header http.Header, body []byte, secrets ...string) string {
	if len(body) == 0 {
		return ""
	}
	shown, ok := withoutSecrets(body)
	if !ok || !strings.HasPrefix(header.Get("Content-Type"), "application/json") {
		return fmt.Sprintf("(%d bytes, not shown)", len(body))
	}
	text := mask(strings.TrimSpace(string(shown)), secrets...) // before the cut, which could leave half a token
	if len(text) > loggedBodyBytes {
		text = fmt.Sprintf("%s… (%d bytes in all)", text[:loggedBodyBytes], len(body))
	}
	return text
}

// withoutSecrets masks every [secretsField], and reports false if it cannot.
func withoutSecrets(body []byte) ([]byte, bool) {
	if !bytes.Contains(body, []byte(secretsField)) {
		return body, true
	}
	var tree any
	if json.Unmarshal(body, &tree) != nil {
		return nil, false
	}
	maskSecrets(tree)
	body, err := json.Marshal(tree)
	return body, err == nil
}

func maskSecrets(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, child := range node {
			maskSecrets(child)
		}
	case map[string]any:
		for key, child := range node {
			if key == secretsField {
				node[key] = masked
			} else {
				maskSecrets(child)
			}
		}
	}
}

// credentialsOf returns the credentials that req carries, which a gateway may quote in its reply.
func credentialsOf(req *http.Request) []string {
	_, authorization, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	_, password, _ := req.BasicAuth()
	quoted, _ := json.Marshal(password)
	secrets := []string{authorization, req.Header.Get("X-Hadoop-Delegation-Token"), strings.Trim(string(quoted), `"`), password}
	for _, cookie := range req.Cookies() {
		secrets = append(secrets, cookie.Value)
	}
	return secrets
}

func mask(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, masked)
		}
	}
	return text
}
