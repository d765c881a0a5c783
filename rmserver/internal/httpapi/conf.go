package httpapi

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func (s *server) getConf(r *http.Request, caller *auth.Caller) (any, error) {
	conf, err := s.service.Conf(r.Context(), caller)
	return rawReply(func(w http.ResponseWriter) {
		setETag(w, conf.Version)
		writeJSON(w, http.StatusOK, conf)
	}), err
}

type confVersionReply struct {
	Conf struct {
		Version int64 `json:"versionID"`
	} `json:"configversion"`
}

func (s *server) getConfVersion(r *http.Request, caller *auth.Caller) (any, error) {
	version, err := s.service.ConfVersion(r.Context(), caller)
	var reply confVersionReply
	reply.Conf.Version = version
	return reply, err
}

func (s *server) validateConf(r *http.Request, caller *auth.Caller) (any, error) {
	update, err := readConfUpdate(r)
	if err != nil {
		return nil, err
	}
	return s.service.ValidateConf(r.Context(), caller, update)
}

func (s *server) putConf(r *http.Request, caller *auth.Caller) (any, error) {
	update, err := readConfUpdate(r)
	if err != nil {
		return nil, err
	}
	ifVersion, err := readIfMatch(r)
	if err != nil {
		return nil, err
	}
	change, err := s.service.UpdateConf(r.Context(), caller, update, ifVersion)
	if err != nil {
		return nil, err
	}
	lines := []string{"Configuration change successfully applied."} // Hadoop's words, which scripts look for
	for _, warning := range change.Warnings {
		lines = append(lines, fmt.Sprintf("Warning: %s: %s", warning.Key, warning.Message))
	}
	text := strings.Join(lines, "\n")
	return rawReply(func(w http.ResponseWriter) {
		setETag(w, change.Version)
		// A client that sends JSON decodes every reply, and would take plain text for a failure.
		if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
			writeJSON(w, http.StatusOK, text)
			return
		}
		writeText(w, http.StatusOK, text)
	}), nil
}

// readConfUpdate takes JSON or XML, and tells them apart by the first character: curl
// labels every body as a form unless told otherwise.
func readConfUpdate(r *http.Request) (api.ConfUpdate, error) {
	var update api.ConfUpdate
	body, err := bodyOf(r)
	if err != nil {
		return update, err
	}
	data, err := readAll(body)
	if err != nil {
		return update, err
	}
	text, err := queueconf.DecodeText(data)
	if err != nil {
		return update, invalid("body", "%v", err)
	}
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<") {
		return decodeConfXML(text)
	}
	err = decodeJSON(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), &update, true)
	return update, err
}

// readIfMatch returns the version that the request is conditional on, or nil.
func readIfMatch(r *http.Request) (*int64, error) {
	match := r.Header.Get("If-Match")
	if match == "" || match == "*" {
		return nil, nil
	}
	version, err := strconv.ParseInt(strings.Trim(match, `"`), 10, 64)
	if err != nil {
		return nil, invalid("If-Match", `%q is not a version; send the versionID that you read, as in "7"`, match)
	}
	return &version, nil
}

func setETag(w http.ResponseWriter, version int64) {
	w.Header().Set("ETag", fmt.Sprintf(`"%d"`, version))
}
