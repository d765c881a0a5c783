package hadooppb

// Token is one of Hadoop's tokens. It has the fields of api.HadoopToken, so each converts to the other.
type Token struct {
	Identifier []byte `pb:"1"`
	Password   []byte `pb:"2"`
	Kind       string `pb:"3"`
	Service    string `pb:"4"`
}
