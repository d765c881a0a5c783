package httpapi

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func (s *server) conf() (conf *queueconf.Config, version int64) {
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { conf, version = c.Conf() })
	return conf, version
}

func wireConf(conf *queueconf.Config, version int64) api.SchedulerConf {
	out := api.SchedulerConf{Version: version, Warnings: conf.Warnings()}
	for _, name := range slices.Sorted(maps.Keys(conf.Properties)) {
		out.Properties = append(out.Properties, api.Property{Name: name, Value: conf.Properties[name]})
	}
	return out
}

func setETag(w http.ResponseWriter, version int64) {
	w.Header().Set("ETag", fmt.Sprintf(`"%d"`, version))
}

func (s *server) getConf(*http.Request) (any, error) {
	conf, version := s.conf()
	return response(func(w http.ResponseWriter) {
		setETag(w, version)
		writeJSON(w, http.StatusOK, wireConf(conf, version))
	}), nil
}

func (s *server) getConfVersion(*http.Request) (any, error) {
	_, version := s.conf()
	return object{"configversion": object{"versionID": version}}, nil
}

func (s *server) validateConf(r *http.Request) (any, error) {
	update, err := readConfUpdate(r)
	if err != nil {
		return nil, err
	}
	conf, version := s.conf()
	if conf, err = conf.Apply(update); err != nil {
		return nil, err
	}
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { err = c.CheckConf(conf) })
	return wireConf(conf, version), err
}

func (s *server) putConf(r *http.Request) (any, error) {
	update, err := readConfUpdate(r)
	if err != nil {
		return nil, err
	}
	s.confMu.Lock()
	defer s.confMu.Unlock()
	before, version := s.conf()
	if match := r.Header.Get("If-Match"); match != "" && match != "*" {
		read, err := strconv.ParseInt(strings.Trim(match, `"`), 10, 64)
		if err != nil {
			return nil, invalid("If-Match", `%q is not a version; send the versionID that you read, as in "7"`, match)
		}
		if read != version {
			return nil, cluster.StaleVersion(read, version)
		}
	}
	after, err := before.Apply(update)
	if err == nil {
		_, err = manager.Do(s.Manager, cluster.Configure(after, version))
	}
	if err != nil {
		return nil, err
	}
	changed := before.ChangesTo(after)
	s.audit(r, "scheduler.configure", "scheduler-conf", confFacts(before, version, changed), confFacts(after, version+1, changed))
	lines := []string{"Configuration change successfully applied."} // Hadoop's words, which scripts look for
	for _, warning := range after.WarningsSince(before) {
		lines = append(lines, fmt.Sprintf("Warning: %s: %s", warning.Key, warning.Message))
	}
	text := strings.Join(lines, "\n")
	return response(func(w http.ResponseWriter) {
		setETag(w, version+1)
		// A client that speaks JSON decodes every reply, and would take a success for a failure.
		if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
			writeJSON(w, http.StatusOK, text)
			return
		}
		writeText(w, http.StatusOK, text)
	}), nil
}

// readConfUpdate takes JSON or XML, and tells them apart by the first byte: curl
// labels every body as a form unless told otherwise.
func readConfUpdate(r *http.Request) (api.ConfUpdate, error) {
	var update api.ConfUpdate
	body, err := readBody(r)
	switch {
	case err != nil:
		return update, err
	case body[0] != '<':
		return update, decodeJSON(body, &update, true)
	}
	if err := checkConfElements(body); err != nil {
		return update, err
	}
	if err := xmlDecoder(body).Decode(&update); err != nil {
		return update, invalid("body", "it is not a <sched-conf> document: %v", err)
	}
	return update, nil
}

func xmlDecoder(body []byte) *xml.Decoder {
	d := xml.NewDecoder(bytes.NewReader(body)) //nolint:gosec // it fills plain structs, and expands no entities
	// The bytes are known to be UTF-8, whatever the declaration says.
	d.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return d
}

// confElements lists the children that each element of an update may have.
var confElements = map[string][]string{
	"":               {"sched-conf"},
	"sched-conf":     {"remove-queue", "add-queue", "update-queue", "global-updates"},
	"add-queue":      {"queue-name", "params"},
	"update-queue":   {"queue-name", "params"},
	"params":         {"entry"},
	"global-updates": {"entry"},
	"entry":          {"key", "value"},
}

// checkConfElements refuses the elements and text that decoding would skip: a misspelled
// <value> would otherwise delete its key.
func checkConfElements(body []byte) error {
	d, open, roots := xmlDecoder(body), []string{""}, 0
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return invalid("body", "it is not XML: %v", err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			name, parent := t.Name.Local, open[len(open)-1]
			if parent == "" {
				roots++
			}
			if line, _ := d.InputPos(); roots > 1 {
				return invalid(name, "a second document begins on line %d; send one <sched-conf>", line)
			} else if !slices.Contains(confElements[parent], name) {
				return invalid(name, "the element on line %d has no place there; expected %s", line, expected(confElements[parent]))
			}
			open = append(open, name)
		case xml.CharData:
			if parent := open[len(open)-1]; len(confElements[parent]) > 0 && len(bytes.TrimSpace(t)) > 0 {
				line, _ := d.InputPos()
				return invalid(cmp.Or(parent, "body"), "the text that ends on line %d has no place there; expected %s", line, expected(confElements[parent]))
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
}

func expected(elements []string) string {
	if len(elements) == 0 {
		return "text"
	}
	return "<" + strings.Join(elements, "> or <") + ">"
}
