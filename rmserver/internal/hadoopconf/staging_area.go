package hadoopconf

import "github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"

// StagingArea returns the URL of the server's file system, for a process that has the [Server.Variables].
func StagingArea(variables map[string]string) string {
	return variables[varScheme] + "://" + hadooptoken.NameService
}
