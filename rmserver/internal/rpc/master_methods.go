package rpc

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// masterMethods are those of ApplicationMasterProtocol and ContainerManagementProtocol.
func (s *server) masterMethods() []method {
	return []method{
		newMethod(masterProtocol, "registerApplicationMaster", service.Masters, flowcontrol.Quick, s.registerApplicationMaster),
		newMethod(masterProtocol, "allocate", service.Masters, flowcontrol.Quick, s.allocate),
		newMethod(masterProtocol, "finishApplicationMaster", service.Masters, flowcontrol.Quick, s.finishApplicationMaster),

		newMethod(containerProtocol, "startContainers", service.Masters, flowcontrol.Quick, s.startContainers),
		newMethod(containerProtocol, "stopContainers", service.Masters, flowcontrol.Quick, s.stopContainers),
		newMethod(containerProtocol, "getContainerStatuses", service.Masters, flowcontrol.Quick, s.getContainerStatuses),
	}
}
