package webhdfs

import (
	"encoding/json"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// reply does the part of a request that goes at the client's pace. It returns an error only if it has sent nothing.
type reply func() error

// operations has a row for each HTTP method and value of the parameter op.
var operations = map[string]struct {
	cost   flowcontrol.Cost
	handle func(*server, *request) (reply, error)
}{
	"GET GETHOMEDIRECTORY":  {flowcontrol.Quick, (*server).home},
	"GET GETFILESTATUS":     {flowcontrol.Quick, (*server).stat},
	"GET GETFILELINKSTATUS": {flowcontrol.Quick, (*server).stat},
	"GET LISTSTATUS":        {flowcontrol.Costly, (*server).list},
	"GET OPEN":              {flowcontrol.Quick, (*server).open},
	"PUT CREATE":            {flowcontrol.Quick, (*server).create},
	"PUT MKDIRS":            {flowcontrol.Quick, (*server).mkdirs},
	"PUT RENAME":            {flowcontrol.Quick, (*server).rename},
	"PUT SETPERMISSION":     {flowcontrol.Quick, (*server).acceptSetting},
	"PUT SETREPLICATION":    {flowcontrol.Quick, (*server).acceptSetting},
	"DELETE DELETE":         {flowcontrol.Quick, (*server).delete},
}

// object is a JSON reply, which always has one key.
type object map[string]any

func (r *request) replyWith(body object) reply {
	return func() error {
		writeJSON(r.w, http.StatusOK, body)
		return nil
	}
}

// writeJSON sends no Content-Type: the Hadoop client in Spark 4 lacks a class that it would need to parse one.
func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header()["Content-Type"] = nil
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

type fileStatus struct {
	PathSuffix       string `json:"pathSuffix"`
	Type             string `json:"type"`
	Length           int64  `json:"length"`
	Owner            string `json:"owner"`
	Group            string `json:"group"`
	Permission       string `json:"permission"`
	AccessTime       int64  `json:"accessTime"`
	ModificationTime int64  `json:"modificationTime"`
	BlockSize        int64  `json:"blockSize"`
	Replication      int    `json:"replication"`
}

// status shows every file as private, which it is. So no framework takes one for public.
func (r *request) status(file service.StagedFile) fileStatus {
	const blockSize = 128 << 20 // HDFS's default; clients divide by it
	status := fileStatus{
		PathSuffix: file.Name, Type: "DIRECTORY", Owner: r.caller.User, Group: r.caller.User,
		Permission: "700", ModificationTime: file.Modified,
	}
	if !file.Dir {
		status.Type, status.Permission = "FILE", "600"
		status.Length, status.BlockSize, status.Replication = file.Size, blockSize, 1
	}
	return status
}

func (s *server) home(r *request) (reply, error) {
	home, err := s.service.StagingHome(r.Context(), r.caller)
	return r.replyWith(object{"Path": home}), err
}

func (s *server) stat(r *request) (reply, error) {
	file, err := s.service.StatStaged(r.Context(), r.caller, r.path)
	return r.replyWith(object{"FileStatus": r.status(file)}), err
}

func (s *server) list(r *request) (reply, error) {
	files, err := s.service.ListStaged(r.Context(), r.caller, r.path)
	statuses := make([]fileStatus, len(files))
	for i, file := range files {
		statuses[i] = r.status(file)
	}
	return r.replyWith(object{"FileStatuses": object{"FileStatus": statuses}}), err
}

func (s *server) mkdirs(r *request) (reply, error) {
	return r.replyWith(object{"boolean": true}), s.service.MakeStagedDir(r.Context(), r.caller, r.path)
}

func (s *server) delete(r *request) (reply, error) {
	deleted, err := s.service.DeleteStaged(r.Context(), r.caller, r.path, r.flag("recursive"))
	return r.replyWith(object{"boolean": deleted}), err
}

func (s *server) rename(r *request) (reply, error) {
	destination := r.params.Get("destination")
	renamed, err := s.service.RenameStaged(r.Context(), r.caller, r.path, destination)
	if err == nil && !renamed && r.params.Has("renameoptions") { // such a caller reads no result
		err = api.Errorf(api.CodeConflict, "",
			"%s is missing, or %s is taken or has no parent directory; delete what is in the way", r.path, destination)
	}
	return r.replyWith(object{"boolean": renamed}), err
}

// acceptSetting answers the change of a permission or of a replication factor, which the frameworks
// make for every file. Neither is kept: only its user can read a file, and the store keeps it safe.
func (s *server) acceptSetting(r *request) (reply, error) {
	_, err := s.service.StatStaged(r.Context(), r.caller, r.path)
	if api.CodeOf(err) == api.CodeNotFound {
		err = nil // MapReduce sets both while it still uploads the file
	}
	return r.replyWith(object{"boolean": true}), err
}
