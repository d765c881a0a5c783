package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

func (s *server) resizeNode(r *http.Request) (any, error) {
	var body struct {
		Resource struct {
			api.Size
			// Taken so that a node's totalResource can be edited and sent back.
			LongForm any `json:"resourceInformations"`
		} `json:"resource"`
		// Hadoop's seconds until it kills what no longer fits. Negative is never.
		OvercommitTimeout *int64 `json:"overCommitTimeout"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	name, size := r.PathValue("node"), body.Resource.Size
	if err := (api.NodeRegistration{Identity: "any", Size: size}).Validate(); err != nil {
		return nil, err
	}
	mustFit := body.OvercommitTimeout != nil && *body.OvercommitTimeout >= 0
	_, err := audited(s, r, "node.resize", nodeSubject(name), cluster.ResizeNode(name, size, mustFit))
	return object{"resourceInfo": api.Resource(size)}, err
}
