package api

// HadoopLaunch marks a [Launch] that came over Hadoop's RPC. Its container gets what a NodeManager
// would give it. A REST request cannot set it, and it is never read back.
type HadoopLaunch struct {
	// Credentials is the job's token file.
	Credentials []byte `json:"credentials,omitempty"`
	// ShuffleToken is the token with which MapReduce's reducers sign their requests for map output.
	ShuffleToken []byte `json:"shuffleToken,omitempty"`
	// Tokens join the job's own in the container's token file. The server adds them when it gives the launch to a node.
	Tokens []HadoopToken `json:"tokens,omitempty"`
}
