package hadoopconf

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// A program that submits jobs needs what is in this file, beside the [Server.Files] and the [Server.Variables].

// ClientVariables returns the variables by which a program acts as a user, with a token file from [Server.ClientTokenFile].
func ClientVariables(user, tokenFile string) map[string]string {
	return map[string]string{
		"HADOOP_TOKEN_FILE_LOCATION": tokenFile,
		// The server goes by the token, but MapReduce checks that this user owns the staging directory.
		"HADOOP_USER_NAME": user,
		NoHistoryServer:    "",
		// Hadoop's scripts prefer this to HADOOP_CONF_DIR, and would reach another cluster.
		"YARN_CONF_DIR": "",
	}
}

// ClientTokenFile returns the token file with which a program presents an identifier and its password, over RPC and WebHDFS.
//
// An RPC client picks its token by the IP address that it dials, so the file lists all those of the servers.
// Like that client, it passes over a server whose name does not resolve, as long as another's does.
func (s Server) ClientTokenFile(ctx context.Context, identifier, password []byte) ([]byte, error) {
	var services []string
	var lookupErr error
	for _, endpoint := range s.Endpoints {
		host, port, _, err := splitEndpoint(endpoint)
		if err != nil {
			return nil, err
		}
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if err != nil {
			lookupErr = err
		}
		for _, address := range addresses {
			services = append(services, javaAddress(address)+":"+port)
		}
	}
	if len(services) == 0 {
		return nil, fmt.Errorf("cannot find the server's address, which Hadoop's clients must reach without a proxy: %w", lookupErr)
	}
	var file hadooptoken.File
	file.Add(hadooptoken.ForWebHDFS(identifier, password)...)
	file.Add(api.HadoopToken{Identifier: identifier, Password: password, Kind: hadooptoken.KindClient, Service: strings.Join(services, ",")})
	return file.Bytes(), nil
}

// javaAddress writes an IP address as Java does, which shortens no run of zeros.
func javaAddress(address netip.Addr) string {
	if v4 := address.Unmap(); v4.Is4() {
		return v4.String()
	}
	bytes := address.AsSlice()
	groups := make([]string, len(bytes)/2)
	for i := range groups {
		groups[i] = fmt.Sprintf("%x", binary.BigEndian.Uint16(bytes[2*i:]))
	}
	return strings.Join(groups, ":")
}
