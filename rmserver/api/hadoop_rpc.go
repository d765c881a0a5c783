package api

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// HadoopRPC says how a server offers Hadoop's RPC. The zero value means that it does not.
type HadoopRPC struct {
	Protection RPCProtection `json:"protection,omitempty"`
	// Loopback says that only the server's own machine can reach it.
	Loopback bool `json:"loopback,omitempty"`
}

// On reports whether the server offers RPC.
func (r HadoopRPC) On() bool { return r.Protection != "" }

// RPCProtection is a value of Hadoop's setting hadoop.rpc.protection.
type RPCProtection string

// The kinds of protection.
const (
	RPCAuthentication RPCProtection = "authentication" // SASL's auth: calls travel in the clear
	RPCPrivacy        RPCProtection = "privacy"        // SASL's auth-conf: calls are encrypted
)

// ValidateNodeHost checks the host at which a node listens. Hadoop cannot name a node by an IPv6 address.
func ValidateNodeHost(host string) error {
	if !isName(nodeName, host) || strings.Contains(host, ":") || host == "0.0.0.0" {
		return fmt.Errorf("%q is not a host that others can reach; give one name or IPv4 address, without a port", host)
	}
	return nil
}

func validateNodeAddress(address string) error {
	host, port, _ := strings.Cut(address, ":")
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return errors.New("has no valid port; write it as 10.0.0.7:8041")
	}
	return ValidateNodeHost(host)
}
