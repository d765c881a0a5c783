package httpapi

import (
	"io"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

func (s *server) getLaunchManifest(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := containerID(r)
	if err != nil {
		return nil, err
	}
	return s.service.LaunchManifest(r.Context(), caller, r.PathValue("node"), id)
}

// getLaunchContent ends the reply in good order even if the content cannot be read to its end. By the
// digest the agent then sees that the server's copy is at fault. It would blame a broken reply on the network.
func (s *server) getLaunchContent(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := containerID(r)
	if err != nil {
		return nil, err
	}
	content, err := s.service.LaunchContent(r.Context(), caller, r.PathValue("node"), id, r.PathValue("digest"))
	if err != nil {
		return nil, err
	}
	return streamReply(func(w http.ResponseWriter) {
		defer content.Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Cache-Control", "no-store")
		_, err := io.Copy(w, content)
		if err != nil && r.Context().Err() == nil {
			s.log.Warn("a node got only a part of some content", "node", r.PathValue("node"), "container", id, "error", err)
		}
	}), nil
}
