// Package shuffle serves the output of MapReduce's map tasks to the job's reduce tasks.
//
// A reducer signs its request with the job's key, and expects the reply to be signed with it too. The key
// comes with the job's containers. Neither the request nor the output is encrypted, as on Hadoop by default.
package shuffle

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the protocol fixes it
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// Applications gives what a node keeps for each application. For an unknown one, both methods return [fs.ErrNotExist].
type Applications interface {
	// ShuffleToken returns the job's token, whose password is the key.
	ShuffleToken(api.AppID) ([]byte, error)
	// OpenLocalDir opens the directory in which its tasks leave their output.
	OpenLocalDir(api.AppID) (*os.Root, error)
}

var mapAttemptID = regexp.MustCompile(`^attempt_\d+_\d+_m_\d+_\d+$`)

type handler struct {
	apps Applications
	log  *slog.Logger
}

// Handler returns the handler of every HTTP request to a node.
func Handler(apps Applications, log *slog.Logger) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /mapOutput", &handler{apps, log})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `A node of rmserver serves only MapReduce's shuffle and jobs' pages. For logs, run "rmserver logs".`, http.StatusNotFound)
	})
	return mux
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	app, replyHash, ok := h.authenticate(r)
	if !ok {
		http.Error(w, "The request is not signed by a job that has run on this node.", http.StatusUnauthorized)
		return
	}
	maps, reducer, err := parseRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	output, err := openOutput(h.apps, app, maps, reducer)
	if err != nil {
		h.log.Debug("a map's output cannot be served", "application", app, "error", err)
		status := http.StatusInternalServerError
		if errors.Is(err, fs.ErrNotExist) {
			status = http.StatusNotFound
		}
		http.Error(w, fmt.Sprintf("The output cannot be read: %v.", err), status)
		return
	}
	defer output.close()
	w.Header().Set("Name", protocolName)
	w.Header().Set("Version", protocolVersion)
	w.Header().Set("ReplyHash", replyHash)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(output.length(), 10))
	_ = output.writeTo(w) // the reducer sees that the reply is short, and asks again
}

// authenticate checks a request's signature, and returns the one for the reply. It does not tell
// a wrong signature from an unknown job.
func (h *handler) authenticate(r *http.Request) (app api.AppID, replyHash string, ok bool) {
	number, isJob := strings.CutPrefix(r.URL.Query().Get("job"), "job_")
	app, err := api.ParseAppID("application_" + number)
	if err != nil || !isJob {
		return app, "", false
	}
	stored, err := h.apps.ShuffleToken(app)
	if err != nil {
		return app, "", false
	}
	token, err := hadooptoken.Parse(stored)
	if err != nil || len(token.Password) == 0 {
		return app, "", false
	}
	port := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).Port
	want := sign(token.Password, strconv.Itoa(port)+r.RequestURI)
	return app, sign(token.Password, want), hmac.Equal([]byte(r.Header.Get("UrlHash")), []byte(want))
}

func sign(key []byte, message string) string {
	mac := hmac.New(sha1.New, key)
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// The protocol, as both sides name it in their headers.
const (
	protocolName    = "mapreduce"
	protocolVersion = "1.0.0"
)

// parseRequest returns the attempts of map tasks whose output is wanted, and the number of the reducer.
func parseRequest(r *http.Request) (maps []string, reducer int64, err error) {
	if r.Header.Get("Name") != protocolName || r.Header.Get("Version") != protocolVersion {
		return nil, 0, fmt.Errorf("this node speaks only version %s of the shuffle of %s", protocolVersion, protocolName)
	}
	query := r.URL.Query()
	number, err := strconv.ParseUint(query.Get("reduce"), 10, 31)
	if err != nil {
		return nil, 0, errors.New("reduce must be the number of a reducer")
	}
	maps = strings.Split(strings.Join(query["map"], ","), ",")
	if slices.ContainsFunc(maps, func(id string) bool { return !mapAttemptID.MatchString(id) }) {
		return nil, 0, errors.New("map must list the attempt ids of map tasks")
	}
	return maps, int64(number), nil
}
