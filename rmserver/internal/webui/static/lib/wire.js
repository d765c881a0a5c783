// @ts-check
// The parts of the API's replies that the pages read. Package api describes each field.

/**
 * @typedef {{ memory: number, vCores: number }} Size
 * @typedef {{ auth: "token" | "simple", user?: string, admin: boolean }} Caller
 * @typedef {{ type: string, expiryTime: string, totalSeconds?: number, fromQueue?: string }} Timeout
 * @typedef {{ resource: string, asked: number, used: number, limit: number }} Shortfall
 *
 * @typedef {{
 *   id: string, name: string, user: string, queue: string, priority: number, applicationType: string, applicationTags: string,
 *   state: string, finalStatus: string, endReason?: string, exitCode?: number, waitReason?: string, diagnostics: string,
 *   startedTime: number, launchTime: number, finishedTime: number, timeouts: { timeout: Timeout[] }, graceSeconds?: number,
 *   allocatedMB: number, allocatedVCores: number, runningContainers: number, appNodeLabelExpression: string,
 *   resourceRequests?: { allocationRequestId: number, numContainers: number, capability: Size }[],
 *   managedBy?: Record<string, string[]>, submitsApplications?: boolean,
 *   trackingUI: string, trackingUrl: string,
 * }} App
 *
 * @typedef {{
 *   id: number, appAttemptId: string, appAttemptState: string, startTime: number, finishedTime: number, diagnostics?: string,
 * }} Attempt
 * @typedef {{
 *   containerId: string, nodeId: string, instance?: number, startedTime: number, launchTime?: number, finishedTime: number,
 *   containerExitStatus: number, diagnosticsInfo?: string,
 * }} Container
 * @typedef {Attempt & { containers: Container[] }} FullAttempt
 *
 * @typedef {{ applicationId: string, name: string, user: string, queue: string,
 *   held: Size, reserved?: Size, expiryTime: string }} Blocker
 * @typedef {{ key: string, value: string }} Setting
 * @typedef {{
 *   kind: string, text: string, starts?: boolean, settings?: Setting[], resource?: Size, nodeLabel?: string, nodeId?: string,
 *   queue?: string, priority?: number, applicationIds?: string[],
 * }} Remedy
 * @typedef {{
 *   reason?: string, message: string, remedies?: Remedy[], shortfall?: Shortfall,
 *   waitingHelps: boolean, position?: number, blockers?: Blocker[],
 * }} Diagnosis
 *
 * @typedef {{
 *   queuePath: string, queueName: string, state: string, queues?: { queue: Queue[] },
 *   capacities: { queueCapacitiesByPartition: { partitionName: string, effectiveMinResource: Size, effectiveMaxResource: Size }[] },
 *   resources: { resourceUsagesByPartition: { partitionName: string, used: Size, reserved: Size, pending: Size }[] },
 * }} Queue
 *
 * @typedef {{
 *   id: string, rack: string, state: string, nodeLabels?: string[], healthReport: string, numContainers: number,
 *   totalResource: Size, usedResource: Size, reservedFor?: string, isolation?: string, isolationProblem?: string,
 * }} ClusterNode
 *
 * @typedef {{
 *   name: string, allocationState: string, appPriority?: number, diagnostic?: string, count?: number,
 *   reason?: string, shortfall?: Shortfall, children?: Activity[],
 * }} Activity
 * @typedef {{ partition: string, updatedContainerId?: string, finalAllocationState: string, root: Activity }} Allocation
 * @typedef {{
 *   nodeId?: string, timestamp: number, diagnostic?: string, availableResource?: Size, allocations?: Allocation[], recent?: Pass[],
 * }} Pass
 *
 * @typedef {{ stepMs: number, sample: Record<string, number>[] }} Trend
 */

export {};
