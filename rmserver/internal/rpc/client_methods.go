package rpc

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// clientMethods are those of ApplicationClientProtocol.
func (s *server) clientMethods() []method {
	const quick, costly, waits = flowcontrol.Quick, flowcontrol.Costly, flowcontrol.Waits
	return []method{
		newMethod(clientProtocol, "getNewApplication", service.Users, quick, s.getNewApplication),
		newMethod(clientProtocol, "submitApplication", service.Users, quick, s.submitApplication),
		newMethod(clientProtocol, "getApplicationReport", service.Users, quick, s.getApplicationReport),
		newMethod(clientProtocol, "getApplications", service.Users, costly, s.getApplications),

		newMethod(clientProtocol, "forceKillApplication", service.Owners, quick, s.forceKillApplication),
		newMethod(clientProtocol, "moveApplicationAcrossQueues", service.Owners, quick, s.moveApplicationAcrossQueues),
		newMethod(clientProtocol, "updateApplicationPriority", service.Owners, quick, s.updateApplicationPriority),
		newMethod(clientProtocol, "updateApplicationTimeouts", service.Owners, quick, s.updateApplicationTimeouts),

		newMethod(clientProtocol, "getApplicationAttempts", service.Users, quick, s.getApplicationAttempts),
		newMethod(clientProtocol, "getApplicationAttemptReport", service.Users, quick, s.getApplicationAttemptReport),
		newMethod(clientProtocol, "failApplicationAttempt", service.Owners, quick, s.failApplicationAttempt),
		newMethod(clientProtocol, "getContainers", service.Users, costly, s.getContainers),
		newMethod(clientProtocol, "getContainerReport", service.Users, quick, s.getContainerReport),
		newMethod(clientProtocol, "signalToContainer", service.Owners, waits, s.signalToContainer),

		newMethod(clientProtocol, "getClusterMetrics", service.Users, quick, s.getClusterMetrics),
		newMethod(clientProtocol, "getClusterNodes", service.Users, costly, s.getClusterNodes),
		newMethod(clientProtocol, "getResourceTypeInfo", service.Users, quick, s.getResourceTypeInfo),
		newMethod(clientProtocol, "getQueueInfo", service.Users, costly, s.getQueueInfo),
		newMethod(clientProtocol, "getQueueUserAcls", service.Users, costly, s.getQueueUserACLs),
	}
}
