package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func (s *server) putManaged(r *http.Request) (any, error) {
	var body struct {
		Managed api.Managed `json:"managed"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if err := body.Managed.Validate(); err != nil {
		return nil, err
	}
	a, err := s.change(r, "application.managed", func(id api.AppID) cluster.Command[record.App] { return cluster.SetManaged(id, body.Managed) })
	body.Managed.Settings = append([]string{}, a.Managed[body.Managed.By]...)
	return body, err
}
