package service

import (
	"maps"
	"net/url"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// HadoopOptions has the parts of Hadoop's submission that an [api.Submission] lacks.
type HadoopOptions struct {
	// These two are honoured. REST does not set them, since it could not read them back.

	// MasterLabel is a node label for the ApplicationMaster alone.
	MasterLabel string
	// FailureValidityMs is how long a failed attempt counts, and 0 for ever.
	FailureValidityMs int64

	// The rest say what was set. [Service.Submit] refuses it, because it would otherwise have to ignore it.

	ServiceData, Credentials, ApplicationACLs bool
	UnmanagedAM, KeepContainers               bool
	Reservation, FailureValidityInterval      bool
	// AMNodeLabel is accepted if it is the application's own label.
	AMNodeLabel string
}

func (o HadoopOptions) checkSupported(sub *api.Submission) error {
	if err := api.ValidateLabel(o.MasterLabel); err != nil {
		return invalid("am-container-node-label-expression", "%v", err)
	}
	for _, option := range []struct {
		set           bool
		field, remedy string
	}{
		{o.ServiceData, "am-container-spec.service-data", "leave it out"},
		{o.Credentials, "am-container-spec.credentials", "leave them out"},
		{o.ApplicationACLs, "am-container-spec.application-acls", "leave them out"},
		{o.UnmanagedAM, "unmanaged-AM", "let the cluster start the ApplicationMaster"},
		{o.KeepContainers, "keep-containers-across-application-attempts", "leave it out"},
		{o.Reservation, "reservation-id", "leave it out"},
		{o.FailureValidityInterval, "attempt-failures-validity-interval", "leave it out; every failed attempt counts"},
		{o.AMNodeLabel != "" && o.AMNodeLabel != sub.NodeLabel, "am-container-node-label-expression", "use app-node-label-expression"},
	} {
		if option.set {
			return api.Errorf(api.CodeUnsupported, option.field, "rmserver does not support this; %s", option.remedy)
		}
	}
	return nil
}

// checkFetchable refuses the local resources that Hadoop could fetch and our nodes cannot.
func checkFetchable(field string, launch api.Launch) error {
	field += ".local-resources"
	for _, name := range slices.Sorted(maps.Keys(launch.LocalResources)) {
		resource := launch.LocalResources[name]
		address, err := url.Parse(resource.URL)
		if err != nil {
			return invalid(field, "the address of %q is not a URL", name)
		}
		isHTTP := address.Scheme == "http" || address.Scheme == "https"
		switch {
		case launch.Hadoop != nil && isStagingURL(address):
		case !isHTTP && address.Scheme != "file":
			return api.Errorf(api.CodeUnsupported, field, "%q is on %s, and rmserver's nodes fetch only from "+
				"file, http and https addresses; put it on a web server or on every node", name, address.Scheme)
		case isHTTP && address.Host == "":
			return invalid(field, "the address of %q has no host; write one such as https://repo.example/job.jar", name)
		case !isHTTP && address.Host != "" && address.Host != "localhost":
			return invalid(field,
				"the address of %q names the host %q, but a node reads only its own files; write file:/// with three slashes",
				name, address.Host)
		}
	}
	return nil
}
