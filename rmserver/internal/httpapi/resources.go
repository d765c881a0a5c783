package httpapi

import (
	"maps"
	"net/url"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// checkFetchable refuses the local resources that Hadoop could
// fetch and a node of ours cannot.
func checkFetchable(field string, l api.Launch) error {
	field += ".local-resources"
	for _, name := range slices.Sorted(maps.Keys(l.LocalResources)) {
		r := l.LocalResources[name]
		address, err := url.Parse(r.URL)
		if err != nil {
			return invalid(field, "the address of %q is not a URL", name)
		}
		switch web := address.Scheme == "http" || address.Scheme == "https"; {
		case !web && address.Scheme != "file":
			return api.Errorf(api.CodeUnsupported, field, "%q is on %s, and rmserver's nodes fetch only from file, http and https addresses; "+
				"put it on a web server or on every node", name, address.Scheme)
		case web && address.Host == "":
			return invalid(field, "the address of %q has no host; write one such as https://repo.example/job.jar", name)
		case !web && address.Host != "" && address.Host != "localhost":
			return invalid(field, "the address of %q names the host %q, but a node reads only its own files; write file:/// with three slashes", name, address.Host)
		case r.Type == api.ResourcePattern:
			return api.Errorf(api.CodeUnsupported, field, "%q has the type %s, which rmserver does not support; use %s or %s",
				name, r.Type, api.ResourceArchive, api.ResourceFile)
		}
	}
	return nil
}

func wireResources(stored map[string]record.Resource) api.LocalResources {
	if len(stored) == 0 {
		return nil
	}
	resources := make(api.LocalResources, len(stored))
	for name, r := range stored {
		resources[name] = api.LocalResource{
			URL: r.URL, Type: api.ResourceType(r.Type), Visibility: api.Visibility(r.Visibility), Size: r.Size, Timestamp: r.Timestamp,
		}
	}
	return resources
}
