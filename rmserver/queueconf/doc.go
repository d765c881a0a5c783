// Package queueconf is the model of the capacity scheduler's configuration that
// the server, the client, the importer and the provider share.
//
// The package is importable for the provider's sake. It is not for users, and
// may change in any release.
//
// A configuration is a flat map of Hadoop's keys, and there are three views of it:
//
//   - [Properties] is the map as either server stores it. Its methods take whatever
//     Hadoop may hold: they read the [Tree], apply an update and divide capacity.
//   - [Config] is what rmserver runs with. [Parse] checks every key and resolves
//     defaults and inheritance. A Config is never changed once it is returned.
//   - An [Attribute] is a key as HCL shows it, with the conversions between the two.
//
// An [Index] resolves the name of a queue.
//
// Each rule that compares settings is written once, and gives a [Fault]. [Properties.Check]
// has those for any server, and [Hadoop.Check] adds those of one release of Hadoop.
//
// The package is pure: it reads no clock, file or network.
package queueconf
