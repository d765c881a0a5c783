package httpapi

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (s *server) listContainers(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := attemptID(r)
	if err != nil {
		return nil, err
	}
	containers, err := s.service.Containers(r.Context(), caller, id)
	list := jsonList{before: `{"container":[`, after: `]}`, empty: `{"container":[]}`}
	return listReply(list, containers, func(w io.Writer, ctr service.Container) error {
		return json.NewEncoder(w).Encode(hadoopjson.NewContainer(ctr, originOf(r)))
	}), err
}

type containerReply struct {
	Container hadoopjson.Container `json:"container"`
}

func (s *server) getContainer(r *http.Request, caller *auth.Caller) (any, error) {
	attempt, err := attemptID(r)
	if err != nil {
		return nil, err
	}
	id, err := containerID(r)
	if err != nil {
		return nil, err
	}
	ctr, err := s.service.Container(r.Context(), caller, id)
	if err != nil {
		return nil, err
	}
	if id.Attempt != attempt {
		return nil, invalid("containerid", "%v is not a container of %v; name the same attempt in both", id, attempt)
	}
	return containerReply{hadoopjson.NewContainer(ctr, originOf(r))}, nil
}

func (s *server) listLogs(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := containerID(r)
	if err != nil {
		return nil, err
	}
	files, err := s.service.LogFiles(r.Context(), caller, id)
	return api.LogFileList{Files: files}, err
}

func (s *server) getLog(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	part := service.LogRange{Name: r.PathValue("name"), Offset: q.number("offset", -math.MaxInt64), Limit: q.number("limit", 1)}
	id, err := containerID(r)
	if err := cmp.Or(q.err, err); err != nil {
		return nil, err
	}
	chunk, err := s.service.Log(r.Context(), caller, id, part)
	if err != nil {
		return nil, err
	}
	return rawReply(func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set(api.LogOffsetHeader, strconv.FormatInt(chunk.Offset, 10))
		w.Header().Set(api.LogSizeHeader, strconv.FormatInt(chunk.Size, 10))
		_, _ = w.Write(chunk.Data) //nolint:gosec // it is sent as plain text, with nosniff
	}), nil
}

func (s *server) signalContainer(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := containerID(r)
	if err != nil {
		return nil, err
	}
	return emptyReply{}, s.service.Signal(r.Context(), caller, id, r.PathValue("command"))
}
