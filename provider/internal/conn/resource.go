package conn

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// ProviderData is what the provider gives every resource and data source:
// the [Connection], and each package's wrapper of it.
type ProviderData []any

// find returns the element of type C of the provider's data. During validation
// there is no data yet, and it returns the zero value.
func find[C any](providerData any) (found C) {
	data, _ := providerData.(ProviderData)
	for _, element := range data {
		if c, ok := element.(C); ok {
			return c
		}
	}
	return found
}

// Resource gives the resource that embeds it the element of type C of the [ProviderData].
type Resource[C any] struct{ Conn C }

// Configure implements [resource.ResourceWithConfigure].
func (r *Resource[C]) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.Conn = find[C](req.ProviderData)
}
