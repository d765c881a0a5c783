package hadooppb

import (
	"net"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ShuffleService is the name of the one auxiliary service that nodes have.
const ShuffleService = "mapreduce_shuffle"

// ContainerLaunchContext says what a container runs.
//
// Its ACLs are not read. They could only let more users see a job's logs or kill it, and the queue's ACLs decide that.
type ContainerLaunchContext struct {
	LocalResources        []StringLocalResourceMap `pb:"1"`
	Tokens                []byte                   `pb:"2"` // a token file
	ServiceData           []StringBytesMap         `pb:"3"`
	Environment           []StringStringMap        `pb:"4"`
	Command               []string                 `pb:"5"`
	ContainerRetryContext *ContainerRetryContext   `pb:"7"`
}

// API converts the launch. It refuses what a node would not honour, and leaves validation to package api.
func (c *ContainerLaunchContext) API() (api.Launch, error) {
	if retry := c.ContainerRetryContext; retry != nil && retry.RetryPolicy != neverRetry && retry.MaxRetries != 0 {
		return api.Launch{}, unsupported("rmserver's nodes do not restart a container; " +
			"leave out the retry policy, and let the ApplicationMaster ask for another container")
	}
	launch := api.Launch{
		Commands:       api.Commands{Command: strings.Join(c.Command, " ")},
		Environment:    make(api.Entries, len(c.Environment)),
		LocalResources: make(api.LocalResources, len(c.LocalResources)),
		Hadoop:         &api.HadoopLaunch{Credentials: c.Tokens},
	}
	for _, variable := range c.Environment {
		launch.Environment[variable.Key] = variable.Value
	}
	for _, resource := range c.LocalResources {
		launch.LocalResources[path.Clean(resource.Key)] = resource.Value.API()
	}
	for _, service := range c.ServiceData {
		if service.Key != ShuffleService {
			return api.Launch{}, unsupported("rmserver's nodes have the auxiliary service %s, and not %.100q; turn it off in the job. "+
				"For Spark, that is spark.shuffle.service.enabled=false, and dynamic allocation works without it", ShuffleService, service.Key)
		}
		launch.Hadoop.ShuffleToken = service.Value
	}
	return launch, nil
}

// ContainerRetryContext asks a node to start a container's process again when it fails.
type ContainerRetryContext struct {
	RetryPolicy ContainerRetryPolicy `pb:"1"`
	MaxRetries  int32                `pb:"3"`
}

// ContainerRetryPolicy says after which exit codes a process is started again.
type ContainerRetryPolicy int32

const neverRetry ContainerRetryPolicy = 0

// StringStringMap is one entry of a map.
type StringStringMap struct {
	Key   string `pb:"1"`
	Value string `pb:"2"`
}

// StringBytesMap is one entry of a map.
type StringBytesMap struct {
	Key   string `pb:"1"`
	Value []byte `pb:"2"`
}

// StringLocalResourceMap is a path in the working directory, and what is put there.
type StringLocalResourceMap struct {
	Key   string        `pb:"1"`
	Value LocalResource `pb:"2"`
}

// LocalResource is a file that a node fetches before it starts a container.
type LocalResource struct {
	Resource   URL                     `pb:"1"`
	Size       int64                   `pb:"2"`
	Timestamp  int64                   `pb:"3"`
	Type       LocalResourceType       `pb:"4"`
	Visibility LocalResourceVisibility `pb:"5"`
	Pattern    string                  `pb:"6"`
}

// LocalResourceType says what a node does with a file that it has fetched.
type LocalResourceType int32

var resourceTypes = enum[LocalResourceType, api.ResourceType]{1: api.ResourceArchive, 2: api.ResourceFile, 3: api.ResourcePattern}

// LocalResourceVisibility says who may share a node's copy of a file.
type LocalResourceVisibility int32

var visibilities = enum[LocalResourceVisibility, api.Visibility]{
	1: api.VisibilityPublic, 2: api.VisibilityPrivate, 3: api.VisibilityApplication,
}

// API converts the resource. Like Hadoop, it ignores the pattern of a resource of another type.
func (r *LocalResource) API() api.LocalResource {
	resource := api.LocalResource{
		URL:        r.Resource.String(),
		Type:       resourceTypes.name(r.Type),
		Visibility: visibilities.name(r.Visibility),
		Size:       r.Size,
		Timestamp:  r.Timestamp,
	}
	if resource.Type == api.ResourcePattern {
		resource.Pattern = r.Pattern
	}
	return resource
}

// URL is an address in parts, none of which is escaped.
type URL struct {
	Scheme   string `pb:"1"`
	Host     string `pb:"2"`
	Port     int32  `pb:"3"` // -1 for none
	File     string `pb:"4"`
	UserInfo string `pb:"5"`
}

// String joins and escapes the parts.
func (u URL) String() string {
	address := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.File}
	if u.Port > 0 {
		address.Host = net.JoinHostPort(strings.Trim(u.Host, "[]"), strconv.Itoa(int(u.Port)))
	}
	if user, password, hasPassword := strings.Cut(u.UserInfo, ":"); hasPassword {
		address.User = url.UserPassword(user, password)
	} else if user != "" {
		address.User = url.User(user)
	}
	return address.String()
}
