// Package api holds what travels between a resource manager and its callers:
// wire types, error codes, and the validation that both sides share.
//
// The protocol is Hadoop's ResourceManager REST API. rmserver only adds to it,
// and a field or type that Hadoop lacks is marked "rmserver only". A caller
// learns what it can do with a server from [Capabilities].
//
// A "master" in a name is an ApplicationMaster (AM): the process that asks the
// resource manager for an application's containers.
//
// Integers named Time or Timestamp are milliseconds since the Unix epoch, with
// 0 for "not yet", as on Hadoop. Lists of constants are open: a later server
// may send a value that this package does not name.
package api

// BasePath is the prefix of every route.
const BasePath = "/ws/v1/cluster"
