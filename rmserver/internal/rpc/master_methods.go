package rpc

// masterMethods are those of ApplicationMasterProtocol and ContainerManagementProtocol.
func (s *server) masterMethods() []method {
	return []method{}
}
