package rpc

// clientMethods are those of ApplicationClientProtocol.
func (s *server) clientMethods() []method {
	return []method{}
}
