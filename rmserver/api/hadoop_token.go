package api

// HadoopToken is a token in the form that Hadoop's clients hold. rmserver only.
type HadoopToken struct {
	// Identifier says whose token it is, and Password proves that the server issued it.
	Identifier []byte `json:"identifier"`
	Password   []byte `json:"password"`
	// Kind and Service are what a client picks a token by. The server reads neither.
	Kind    string `json:"kind"`
	Service string `json:"service"`
}
