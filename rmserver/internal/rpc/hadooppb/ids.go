package hadooppb

import (
	"net"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ApplicationID identifies an application.
type ApplicationID struct {
	ID               int32 `pb:"1"`
	ClusterTimestamp int64 `pb:"2"`
}

// NewApplicationID converts an id.
func NewApplicationID(id api.AppID) ApplicationID {
	return ApplicationID{ID: int32(id.Seq), ClusterTimestamp: id.Cluster}
}

// API converts the id.
func (id ApplicationID) API() api.AppID {
	return api.AppID{Cluster: id.ClusterTimestamp, Seq: int(id.ID)}
}

// ApplicationAttemptID identifies an attempt.
type ApplicationAttemptID struct {
	ApplicationID ApplicationID `pb:"1"`
	AttemptID     int32         `pb:"2"`
}

// NewApplicationAttemptID converts an id.
func NewApplicationAttemptID(id api.AttemptID) ApplicationAttemptID {
	return ApplicationAttemptID{ApplicationID: NewApplicationID(id.App), AttemptID: int32(id.Seq)}
}

// API converts the id.
func (id ApplicationAttemptID) API() api.AttemptID {
	return api.AttemptID{App: id.ApplicationID.API(), Seq: int(id.AttemptID)}
}

// ContainerID identifies a container.
type ContainerID struct {
	AppAttemptID ApplicationAttemptID `pb:"2"`
	ID           int64                `pb:"3"`
}

// NewContainerID converts an id.
func NewContainerID(id api.ContainerID) ContainerID {
	return ContainerID{AppAttemptID: NewApplicationAttemptID(id.Attempt), ID: int64(id.Seq)}
}

// API converts the id.
func (id ContainerID) API() api.ContainerID {
	return api.ContainerID{Attempt: id.AppAttemptID.API(), Seq: int(id.ID)}
}

// NodeID identifies a node by the address at which an ApplicationMaster starts its containers.
type NodeID struct {
	Host string `pb:"1"`
	Port int32  `pb:"2"`
}

// NewNodeID converts a node's address, HOST:PORT. Any other text becomes a host with the port 0.
func NewNodeID(address string) NodeID {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return NodeID{Host: address}
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return NodeID{Host: address}
	}
	return NodeID{Host: host, Port: int32(port)}
}

// String returns HOST:PORT as Java writes it, with no brackets around an IPv6 address.
func (id NodeID) String() string { return id.Host + ":" + strconv.Itoa(int(id.Port)) }
