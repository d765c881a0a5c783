# The tests of rmserver/internal/httpapi hold every reply that they get to this file.
openapi: 3.0.3
info:
  title: rmserver
  version: '1'
  license: {name: Apache-2.0}
  description: The ResourceManager API of Hadoop 3.5.0, with rmserver's additions. Later versions add fields and values, so ignore those that you do not
    know. A standby answers 307 with the active server's address. Requests are described in their plainest form; the looser forms that Hadoop takes are
    taken too.
servers:
  - {url: /}
security:
  - {token: []}
paths:
  /ws/v1/cluster:
    get:
      operationId: getCluster
      tags: [Cluster]
      summary: The same as /info
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {clusterInfo: {$ref: '#/components/schemas/ClusterInfo'}}
                required: [clusterInfo]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/info:
    get:
      operationId: getInfo
      tags: [Cluster]
      summary: The version, the epoch and the features
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {clusterInfo: {$ref: '#/components/schemas/ClusterInfo'}}
                required: [clusterInfo]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/metrics:
    get:
      operationId: getMetrics
      tags: [Cluster]
      summary: Counts of applications, resources and nodes
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {clusterMetrics: {$ref: '#/components/schemas/ClusterMetrics'}}
                required: [clusterMetrics]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/metrics/trend:
    get:
      operationId: getTrend
      tags: [Cluster]
      summary: Up to a day of wait percentiles, backlog and heartbeat intervals
      parameters:
        - name: minutes
          in: query
          description: How far back.
          schema: {type: integer, format: int64}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  trend:
                    type: object
                    properties:
                      sample:
                        type: array
                        items:
                          type: object
                          properties:
                            time: {type: integer, format: int64}
                            p50Ms: {type: integer, format: int64}
                            p95Ms: {type: integer, format: int64}
                            p99Ms: {type: integer, format: int64}
                            waitingApps: {type: integer, format: int64}
                            pendingContainers: {type: integer, format: int64}
                            backlog: {type: integer, format: int64}
                            nodeIntervalMs: {type: integer, format: int64}
                            masterIntervalMs: {type: integer, format: int64}
                      stepMs: {type: integer, format: int64}
        default: {$ref: '#/components/responses/Refusal'}
  /metrics:
    get:
      operationId: getPrometheusMetrics
      tags: [Cluster]
      summary: Metrics for Prometheus
      responses:
        '200': {description: The exposition format., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /jmx:
    get:
      operationId: getJmx
      tags: [Cluster]
      summary: The QueueMetrics and ClusterMetrics beans
      parameters:
        - {name: qry, in: query, description: A pattern of bean names., schema: {type: string}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {beans: {type: array, items: {type: object, additionalProperties: true}}}
                required: [beans]
        default: {$ref: '#/components/responses/Refusal'}
  /isActive:
    get:
      operationId: isActive
      tags: [Cluster]
      summary: 'For load balancers: 200 from the active server only'
      security: []
      responses:
        '200': {description: It is active., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/backup:
    get:
      operationId: getBackup
      tags: [Cluster]
      summary: A copy of the store
      responses:
        '200':
          description: What rmserver restore reads.
          content: {application/gzip: {schema: {type: string, format: binary}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/auth:
    get:
      operationId: getAuth
      tags: [Access]
      summary: Whether a token is needed
      security: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {auth: {$ref: '#/components/schemas/Auth'}}, required: [auth]}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/whoami:
    get:
      operationId: whoami
      tags: [Access]
      summary: Whom the token stands for
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {caller: {$ref: '#/components/schemas/Caller'}}, required: [caller]}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/tokens:
    get:
      operationId: listTokens
      tags: [Access]
      summary: The tokens, without their secrets
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  tokens:
                    type: object
                    properties: {token: {type: array, items: {$ref: '#/components/schemas/Token'}}}
                    required: [token]
                required: [tokens]
        default: {$ref: '#/components/responses/Refusal'}
    post:
      operationId: createToken
      tags: [Access]
      summary: Add a token by the hash of its secret
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {token: {$ref: '#/components/schemas/Token'}}, required: [token]}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {token: {$ref: '#/components/schemas/Token'}}, required: [token]}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/tokens/{token}:
    parameters:
      - {$ref: '#/components/parameters/token'}
    delete:
      operationId: revokeToken
      tags: [Access]
      summary: Revoke a token
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {token: {$ref: '#/components/schemas/Token'}}, required: [token]}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/hadoop-credentials/{credential}:
    parameters:
      - name: credential
        in: path
        required: true
        description: A name of the caller's choice, of 1 to 64 letters, digits, hyphens and underscores.
        schema: {type: string}
    put:
      operationId: putHadoopCredential
      tags: [Access]
      summary: Make or renew a credential for Hadoop's clients
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {credential: {$ref: '#/components/schemas/HadoopCredentialRequest'}}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {credential: {$ref: '#/components/schemas/HadoopCredential'}}, required: [credential]}
        default: {$ref: '#/components/responses/Refusal'}
    delete:
      operationId: cancelHadoopCredential
      tags: [Access]
      summary: Cancel a credential for Hadoop's clients
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, properties: {}}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps:
    get:
      operationId: listApps
      tags: [Applications]
      summary: Applications, the newest first
      parameters:
        - name: states
          in: query
          description: States, separated by commas.
          schema: {type: string}
        - {name: state, in: query, description: One state., schema: {type: string}}
        - {name: finalStatus, in: query, description: One final status., schema: {type: string}}
        - {name: user, in: query, description: The owner., schema: {type: string}}
        - {name: queue, in: query, description: 'A queue, by name or path.', schema: {type: string}}
        - {name: name, in: query, description: The whole name., schema: {type: string}}
        - name: applicationTypes
          in: query
          description: Types, separated by commas.
          schema: {type: string}
        - name: applicationTags
          in: query
          description: Tags, separated by commas.
          schema: {type: string}
        - name: startedTimeBegin
          in: query
          description: Milliseconds since the epoch.
          schema: {type: integer, format: int64}
        - name: startedTimeEnd
          in: query
          description: Milliseconds since the epoch.
          schema: {type: integer, format: int64}
        - name: finishedTimeBegin
          in: query
          description: Milliseconds since the epoch.
          schema: {type: integer, format: int64}
        - name: finishedTimeEnd
          in: query
          description: Milliseconds since the epoch.
          schema: {type: integer, format: int64}
        - name: deSelects
          in: query
          description: Fields to leave out, separated by commas.
          schema: {type: string}
        - name: limit
          in: query
          description: At most so many.
          schema: {type: integer, format: int64}
        - {name: search, in: query, description: Text to look for., schema: {type: string}}
        - name: before
          in: query
          description: Only those with a lower id, for paging.
          schema: {type: string}
        - {name: waiting, in: query, description: Only those that wait., schema: {type: boolean}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  apps:
                    type: object
                    properties: {app: {type: array, items: {$ref: '#/components/schemas/Application'}}}
                required: [apps]
        default: {$ref: '#/components/responses/Refusal'}
    post:
      operationId: submit
      tags: [Applications]
      summary: Submit an application; repeating it is safe
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Submission'}}}}
      responses:
        '202':
          description: It is stored.
          headers: {Location: {description: The application., schema: {type: string}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/appstatistics:
    get:
      operationId: getAppStatistics
      tags: [Applications]
      summary: Counts by state and type
      parameters:
        - name: states
          in: query
          description: States, separated by commas.
          schema: {type: string}
        - name: applicationTypes
          in: query
          description: Types, separated by commas.
          schema: {type: string}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  appStatInfo:
                    type: object
                    properties:
                      statItem:
                        type: array
                        items:
                          type: object
                          properties: {count: {type: integer, format: int64}, state: {type: string}, type: {type: string}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/new-application:
    post:
      operationId: newApplication
      tags: [Applications]
      summary: An id to submit under
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/NewApplication'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getApp
      tags: [Applications]
      summary: One application
      parameters:
        - name: deSelects
          in: query
          description: Fields to leave out, separated by commas.
          schema: {type: string}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {app: {$ref: '#/components/schemas/Application'}}, required: [app]}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/submission:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getSubmission
      tags: [Applications]
      summary: What was submitted, without its secrets
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {submission: {$ref: '#/components/schemas/Submission'}}
                required: [submission]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/state:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getState
      tags: [Applications]
      summary: Its state
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {state: {$ref: '#/components/schemas/AppState'}}, required: [state]}
        default: {$ref: '#/components/responses/Refusal'}
    put:
      operationId: kill
      tags: [Applications]
      summary: Kill it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {state: {type: string, enum: [KILLED]}, diagnostics: {type: string}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {state: {$ref: '#/components/schemas/AppState'}}, required: [state]}
        '202':
          description: Its processes are stopping.
          content:
            application/json:
              schema: {type: object, properties: {state: {$ref: '#/components/schemas/AppState'}}, required: [state]}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/queue:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getQueue
      tags: [Applications]
      summary: Its queue
      responses:
        '200':
          description: OK
          content:
            application/json: {schema: {type: object, properties: {queue: {type: string}}, required: [queue]}}
        default: {$ref: '#/components/responses/Refusal'}
    put:
      operationId: move
      tags: [Applications]
      summary: Move it to another queue
      requestBody:
        required: true
        content:
          application/json: {schema: {type: object, properties: {queue: {type: string}}, required: [queue]}}
      responses:
        '200':
          description: OK
          content:
            application/json: {schema: {type: object, properties: {queue: {type: string}}, required: [queue]}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/priority:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getPriority
      tags: [Applications]
      summary: Its priority
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {priority: {type: integer, format: int64}}
                required: [priority]
        default: {$ref: '#/components/responses/Refusal'}
    put:
      operationId: setPriority
      tags: [Applications]
      summary: Change its priority
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {priority: {type: integer, format: int64}}
              required: [priority]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {priority: {type: integer, format: int64}}
                required: [priority]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/grace:
    parameters:
      - {$ref: '#/components/parameters/app'}
    put:
      operationId: setGrace
      tags: [Applications]
      summary: Set its time to save its work; null takes the server's
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {graceSeconds: {type: number, nullable: true}}
              required: [graceSeconds]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {graceSeconds: {type: number, nullable: true}}
                required: [graceSeconds]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/managed:
    parameters:
      - {$ref: '#/components/parameters/app'}
    put:
      operationId: setManaged
      tags: [Applications]
      summary: Name the settings that Terraform manages
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {managed: {$ref: '#/components/schemas/Managed'}}
              required: [managed]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {managed: {$ref: '#/components/schemas/Managed'}}
                required: [managed]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/diagnosis:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getDiagnosis
      tags: [Applications]
      summary: Why it waits
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {diagnosis: {$ref: '#/components/schemas/Diagnosis'}}
                required: [diagnosis]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/wait-time:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getAppWait
      tags: [Applications]
      summary: How long it has waited
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {waitTime: {$ref: '#/components/schemas/AppWait'}}
                required: [waitTime]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: listAttempts
      tags: [Applications]
      summary: Its attempts
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  appAttempts:
                    type: object
                    properties: {appAttempt: {type: array, items: {$ref: '#/components/schemas/Attempt'}}}
                    required: [appAttempt]
                required: [appAttempts]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts/{attempt}:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/attempt'}
    get:
      operationId: getAttempt
      tags: [Applications]
      summary: One attempt
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  amContainerId: {type: string}
                  appAttemptId: {type: string}
                  appAttemptState: {type: string}
                  diagnosticsInfo: {type: string}
                  finishedTime: {type: integer, format: int64}
                  host: {type: string}
                  originalTrackingUrl: {type: string}
                  rpcPort: {type: integer, format: int64}
                  startedTime: {type: integer, format: int64}
                  trackingUrl: {type: string}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts/{attempt}/containers:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/attempt'}
    get:
      operationId: listContainers
      tags: [Applications]
      summary: An attempt's containers, ended ones too
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {container: {type: array, items: {$ref: '#/components/schemas/Container'}}}
                required: [container]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts/{attempt}/containers/{container}:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/attempt'}
      - {$ref: '#/components/parameters/container'}
    get:
      operationId: getContainer
      tags: [Applications]
      summary: One container
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {container: {$ref: '#/components/schemas/Container'}}
                required: [container]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/containers/{container}/logs:
    parameters:
      - {$ref: '#/components/parameters/container'}
    get:
      operationId: listLogs
      tags: [Applications]
      summary: A container's log files
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/LogFileList'}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/containers/{container}/logs/{name}:
    parameters:
      - {$ref: '#/components/parameters/container'}
      - {$ref: '#/components/parameters/name'}
    get:
      operationId: getLog
      tags: [Applications]
      summary: A piece of a container's output
      parameters:
        - name: offset
          in: query
          description: In bytes; a negative one counts from the end.
          schema: {type: integer, format: int64}
        - name: limit
          in: query
          description: In bytes.
          schema: {type: integer, format: int64}
      responses:
        '200':
          description: At most 4 MiB.
          content: {text/plain: {schema: {type: string}}}
          headers:
            X-Log-Offset: {description: Where the piece begins., schema: {type: integer, format: int64}}
            X-Log-Size: {description: The size of the whole log., schema: {type: integer, format: int64}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/containers/{container}/signal/{command}:
    parameters:
      - {$ref: '#/components/parameters/container'}
      - {$ref: '#/components/parameters/command'}
    post:
      operationId: signalContainer
      tags: [Applications]
      summary: Signal a container
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, properties: {}}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/timeouts:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getTimeouts
      tags: [Timeouts]
      summary: Its timeouts
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {timeouts: {$ref: '#/components/schemas/Timeouts'}}
                required: [timeouts]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/timeouts/{type}:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/type'}
    get:
      operationId: getTimeout
      tags: [Timeouts]
      summary: One timeout
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {timeout: {$ref: '#/components/schemas/Timeout'}}
                required: [timeout]
        default: {$ref: '#/components/responses/Refusal'}
    put:
      operationId: setTimeoutByPaperPath
      tags: [Timeouts]
      summary: Change a timeout, at the path of the YARN-3813 paper
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {timeout: {$ref: '#/components/schemas/TimeoutSetting'}}
              required: [timeout]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {timeout: {$ref: '#/components/schemas/Timeout'}}
                required: [timeout]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/timeout:
    parameters:
      - {$ref: '#/components/parameters/app'}
    put:
      operationId: setTimeout
      tags: [Timeouts]
      summary: Change a timeout
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {timeout: {$ref: '#/components/schemas/TimeoutSetting'}}
              required: [timeout]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {timeout: {$ref: '#/components/schemas/Timeout'}}
                required: [timeout]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/timeout/{type}:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/type'}
    get:
      operationId: getTimeoutByPaperPath
      tags: [Timeouts]
      summary: One timeout, at the path of the YARN-3813 paper
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {timeout: {$ref: '#/components/schemas/Timeout'}}
                required: [timeout]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler:
    get:
      operationId: getScheduler
      tags: [Scheduler]
      summary: The queue tree and its use
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  scheduler:
                    type: object
                    properties: {schedulerInfo: {$ref: '#/components/schemas/Queue'}}
                    required: [schedulerInfo]
                required: [scheduler]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler/activities:
    get:
      operationId: getActivities
      tags: [Scheduler]
      summary: How the scheduler decides now
      parameters:
        - name: nodeId
          in: query
          description: Only this node; also node-id.
          schema: {type: string}
        - {name: queue-name, in: query, description: Only this queue., schema: {type: string}}
        - name: applicationId
          in: query
          description: Only this application.
          schema: {type: string}
        - name: groupBy
          in: query
          description: Taken for compatibility with Hadoop.
          schema: {type: string}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {activities: {$ref: '#/components/schemas/Activities'}}
                required: [activities]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler/bulk-activities:
    get:
      operationId: getBulkActivities
      tags: [Scheduler]
      summary: Its latest decisions
      parameters:
        - name: nodeId
          in: query
          description: Only this node; also node-id.
          schema: {type: string}
        - {name: queue-name, in: query, description: Only this queue., schema: {type: string}}
        - name: applicationId
          in: query
          description: Only this application.
          schema: {type: string}
        - name: groupBy
          in: query
          description: Taken for compatibility with Hadoop.
          schema: {type: string}
        - name: activitiesCount
          in: query
          description: How many.
          schema: {type: integer, format: int64}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  bulkActivities:
                    type: object
                    properties: {activities: {type: array, items: {$ref: '#/components/schemas/Activities'}}}
                    required: [activities]
                required: [bulkActivities]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler/app-activities/{app}:
    parameters:
      - {$ref: '#/components/parameters/app'}
    get:
      operationId: getAppActivities
      tags: [Scheduler]
      summary: Its decisions on one application
      parameters:
        - name: limit
          in: query
          description: At most so many.
          schema: {type: integer, format: int64}
        - {name: summarize, in: query, description: Only the latest., schema: {type: boolean}}
        - name: actions
          in: query
          description: Taken for compatibility with Hadoop.
          schema: {type: string}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  appActivities:
                    type: object
                    properties:
                      allocations:
                        type: array
                        items:
                          type: object
                          properties:
                            nodeId: {type: string}
                            timestamp: {type: integer, format: int64}
                            dateTime: {type: string}
                            queueName: {type: string}
                            appPriority: {type: integer, format: int64}
                            allocationState: {type: string}
                            diagnostic: {type: string}
                            children:
                              type: array
                              items:
                                type: object
                                properties:
                                  allocationRequestId: {type: integer, format: int64}
                                  allocationState: {type: string}
                                  children:
                                    type: array
                                    items:
                                      type: object
                                      properties: {allocationState: {type: string}, diagnostic: {type: string}, nodeId: {type: string}}
                                  diagnostic: {type: string}
                                  requestPriority: {type: integer, format: int64}
                            queuePath: {type: string}
                            reason: {type: string}
                            updatedContainerId: {type: string}
                            shortfall:
                              type: object
                              properties:
                                resource: {type: string}
                                asked: {type: integer, format: int64}
                                used: {type: integer, format: int64}
                                limit: {type: integer, format: int64}
                      applicationId: {type: string}
                      dateTime: {type: string}
                      timestamp: {type: integer, format: int64}
                      diagnostic: {type: string}
                      reason: {type: string}
                      shortfall:
                        type: object
                        properties:
                          resource: {type: string}
                          asked: {type: integer, format: int64}
                          used: {type: integer, format: int64}
                          limit: {type: integer, format: int64}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler/wait-time:
    get:
      operationId: getQueueWait
      tags: [Scheduler]
      summary: Wait times of a queue
      parameters:
        - {name: queue, in: query, description: By default the root., schema: {type: string}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {waitTime: {$ref: '#/components/schemas/QueueWait'}}
                required: [waitTime]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler-conf:
    get:
      operationId: getConf
      tags: [Scheduler]
      summary: The configuration; its version is the ETag
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/SchedulerConf'}}}
        default: {$ref: '#/components/responses/Refusal'}
    put:
      operationId: changeConf
      tags: [Scheduler]
      summary: Change the configuration, all or nothing
      parameters:
        - name: If-Match
          in: header
          description: The version that the change was made for; a stale one gets 412.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/ConfUpdate'}}
          application/xml: {schema: {type: string}}
      responses:
        '200':
          description: It is in force. The reply is JSON if the request is labelled so.
          content: {text/plain: {schema: {type: string}}, application/json: {schema: {}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler-conf/validate:
    post:
      operationId: validateConf
      tags: [Scheduler]
      summary: What a change would give, without making it
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/ConfUpdate'}}
          application/xml: {schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/SchedulerConf'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/scheduler-conf/version:
    get:
      operationId: getConfVersion
      tags: [Scheduler]
      summary: The version of the configuration
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  configversion:
                    type: object
                    properties: {versionID: {type: integer, format: int64}}
                    required: [versionID]
                required: [configversion]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/schedules:
    get:
      operationId: listSchedules
      tags: [Schedules]
      summary: Recurring submissions
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  schedules:
                    type: object
                    properties: {schedule: {type: array, items: {$ref: '#/components/schemas/Schedule'}}}
                    required: [schedule]
                required: [schedules]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/schedules/{schedule}:
    parameters:
      - {$ref: '#/components/parameters/schedule'}
    get:
      operationId: getSchedule
      tags: [Schedules]
      summary: One schedule
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {schedule: {$ref: '#/components/schemas/Schedule'}}
                required: [schedule]
        default: {$ref: '#/components/responses/Refusal'}
    put:
      operationId: putSchedule
      tags: [Schedules]
      summary: Create or replace a schedule
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {schedule: {$ref: '#/components/schemas/Schedule'}}
              required: [schedule]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {schedule: {$ref: '#/components/schemas/Schedule'}}
                required: [schedule]
        default: {$ref: '#/components/responses/Refusal'}
    delete:
      operationId: deleteSchedule
      tags: [Schedules]
      summary: Delete a schedule
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, properties: {}}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes:
    get:
      operationId: listNodes
      tags: [Nodes]
      summary: The nodes
      parameters:
        - name: states
          in: query
          description: States, separated by commas.
          schema: {type: string}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  nodes: {type: object, properties: {node: {type: array, items: {$ref: '#/components/schemas/Node'}}}}
                required: [nodes]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}:
    parameters:
      - {$ref: '#/components/parameters/node'}
    get:
      operationId: getNode
      tags: [Nodes]
      summary: One node
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {node: {$ref: '#/components/schemas/Node'}}, required: [node]}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/state:
    parameters:
      - {$ref: '#/components/parameters/node'}
    put:
      operationId: setNodeState
      tags: [Nodes]
      summary: Drain a node, or return it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {state: {$ref: '#/components/schemas/NodeState'}}
              required: [state]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {state: {$ref: '#/components/schemas/NodeState'}}
                required: [state]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/resource:
    parameters:
      - {$ref: '#/components/parameters/node'}
    post:
      operationId: resizeNode
      tags: [Nodes]
      summary: Change what a node offers, until its agent registers again
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                resource: {$ref: '#/components/schemas/Size'}
                overCommitTimeout: {type: integer, format: int64}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {resourceInfo: {$ref: '#/components/schemas/Resource'}}
                required: [resourceInfo]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/heartbeat:
    get:
      operationId: getHeartbeatStatus
      tags: [Nodes]
      summary: Backlog, advised intervals and offenders
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {heartbeat: {$ref: '#/components/schemas/HeartbeatStatus'}}
                required: [heartbeat]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/heartbeat/policy:
    get:
      operationId: getHeartbeatPolicy
      tags: [Nodes]
      summary: The heartbeat policy
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {policy: {$ref: '#/components/schemas/HeartbeatPolicy'}}
                required: [policy]
        default: {$ref: '#/components/responses/Refusal'}
    put:
      operationId: setHeartbeatPolicy
      tags: [Nodes]
      summary: Replace it; a field that is left out takes its default
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {policy: {$ref: '#/components/schemas/HeartbeatPolicy'}}
              required: [policy]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {policy: {$ref: '#/components/schemas/HeartbeatPolicy'}}
                required: [policy]
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/register:
    parameters:
      - {$ref: '#/components/parameters/node'}
    post:
      operationId: registerNode
      tags: [Agents]
      summary: Begin a session
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/NodeRegistration'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeReply'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/heartbeat:
    parameters:
      - {$ref: '#/components/parameters/node'}
    post:
      operationId: nodeHeartbeat
      tags: [Agents]
      summary: Report containers
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/NodeHeartbeat'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/NodeReply'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/work:
    parameters:
      - {$ref: '#/components/parameters/node'}
    get:
      operationId: getWork
      tags: [Agents]
      summary: Wait for a change in what should run
      parameters:
        - name: identity
          in: query
          description: The agent's, as it registered.
          schema: {type: string}
        - name: version
          in: query
          description: That of the work which it has.
          schema: {type: string}
        - name: fetches
          in: query
          description: The agent can fetch launches. Otherwise each comes whole, and an application's large instances come a few at a time.
          schema: {type: boolean}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Work'}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/launches/{container}:
    parameters:
      - {$ref: '#/components/parameters/node'}
      - {$ref: '#/components/parameters/container'}
    get:
      operationId: getLaunchManifest
      tags: [Agents]
      summary: Fetch the launch of a container that waits to start on the node
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/LaunchManifest'}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/launches/{container}/content/{digest}:
    parameters:
      - {$ref: '#/components/parameters/node'}
      - {$ref: '#/components/parameters/container'}
      - {name: digest, in: path, required: true, schema: {type: string}}
    get:
      operationId: getLaunchContent
      tags: [Agents]
      summary: Stream content that such a launch refers to
      responses:
        '200':
          description: OK. The agent must check the bytes against the digest.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/nodes/{node}/logs/{request}:
    parameters:
      - {$ref: '#/components/parameters/node'}
      - {$ref: '#/components/parameters/request'}
    post:
      operationId: answerLog
      tags: [Agents]
      summary: Answer a request for a log
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/LogReply'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, properties: {}}}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts/{attempt}/register:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/attempt'}
    post:
      operationId: registerMaster
      tags: [Masters]
      summary: Register a master
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/MasterReply'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts/{attempt}/allocate:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/attempt'}
    post:
      operationId: allocate
      tags: [Masters]
      summary: Ask for containers, launch and release them
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Allocate'}}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/MasterReply'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts/{attempt}/events:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/attempt'}
    get:
      operationId: getEvents
      tags: [Masters]
      summary: Wait for events
      parameters:
        - name: after
          in: query
          description: The sequence number of the last one seen.
          schema: {type: integer, format: int64}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/MasterReply'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /ws/v1/cluster/apps/{app}/appattempts/{attempt}/unregister:
    parameters:
      - {$ref: '#/components/parameters/app'}
      - {$ref: '#/components/parameters/attempt'}
    post:
      operationId: unregisterMaster
      tags: [Masters]
      summary: Report the outcome
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Unregister'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, properties: {}}}}}
        default: {$ref: '#/components/responses/Refusal'}
components:
  securitySchemes: {token: {type: http, scheme: bearer}}
  parameters:
    app:
      name: app
      in: path
      required: true
      description: An application id.
      schema: {type: string}
    attempt:
      name: attempt
      in: path
      required: true
      description: An attempt id.
      schema: {type: string}
    container:
      name: container
      in: path
      required: true
      description: A container id.
      schema: {type: string}
    node:
      name: node
      in: path
      required: true
      description: A node's name.
      schema: {type: string}
    name:
      name: name
      in: path
      required: true
      description: One of the container's log files, such as stdout.
      schema: {type: string}
    command:
      name: command
      in: path
      required: true
      description: OUTPUT_THREAD_DUMP, GRACEFUL_SHUTDOWN or FORCEFUL_SHUTDOWN.
      schema: {type: string}
    type:
      name: type
      in: path
      required: true
      description: A TimeoutType, in any letter case.
      schema: {type: string}
    schedule:
      name: schedule
      in: path
      required: true
      description: A schedule's name.
      schema: {type: string}
    token:
      name: token
      in: path
      required: true
      description: A token's id.
      schema: {type: string}
    request:
      name: request
      in: path
      required: true
      description: The id of a request in the work.
      schema: {type: string}
  responses:
    Refusal:
      description: Why the request was refused, and what to do.
      content:
        application/json:
          schema:
            type: object
            properties: {RemoteException: {$ref: '#/components/schemas/Error'}}
            required: [RemoteException]
  schemas:
    Activities:
      description: One pass of the scheduler over one node.
      type: object
      properties:
        nodeId: {type: string}
        timestamp: {type: integer, format: int64}
        dateTime: {type: string}
        diagnostic: {type: string, description: Says why there is no pass to show.}
        allocations: {type: array, items: {$ref: '#/components/schemas/Allocation'}}
        availableResource: {$ref: '#/components/schemas/Size'}
        recent:
          type: array
          items: {$ref: '#/components/schemas/Activities'}
          description: The latest placements and reservations that match the filter, oldest first, on every node unless the filter names one.
    Activity:
      description: What the scheduler made of a queue or an application. Children stand in the order in which they were tried.
      type: object
      properties:
        name: {type: string, description: A queue's path or an application's id.}
        appPriority: {type: integer, format: int64}
        allocationState: {$ref: '#/components/schemas/AllocationState'}
        diagnostic: {type: string}
        count:
          type: integer
          format: int64
          description: Set when this entry stands for that many identical refusals, of which Name is the first.
        children: {type: array, items: {$ref: '#/components/schemas/Activity'}}
        reason: {$ref: '#/components/schemas/Reason'}
        shortfall: {$ref: '#/components/schemas/Shortfall'}
      required: [name, allocationState]
    Allocate:
      description: A master's heartbeat. rmserver only.
      type: object
      properties:
        sequence:
          type: integer
          format: int64
          description: Rises from 1 within an attempt. Repeating the last changes nothing.
        seenEvent:
          type: integer
          format: int64
          description: The number of the last event that the master has taken in.
        progress: {type: number, description: From 0 to 1.}
        asks: {type: array, items: {$ref: '#/components/schemas/Ask'}}
        launches: {type: array, items: {$ref: '#/components/schemas/ContainerLaunch'}}
        releases: {type: array, items: {type: string}, description: Container ids; a process is stopped.}
    Allocation:
      description: One descent of the queue tree, which places at most one container.
      type: object
      properties:
        partition: {type: string}
        updatedContainerId: {type: string}
        finalAllocationState: {$ref: '#/components/schemas/AllocationState'}
        root: {$ref: '#/components/schemas/Activity'}
      required: [partition, finalAllocationState, root]
    AllocationState:
      description: The outcome of one step of the scheduler (YARN-4091).
      type: string
      enum: [ALLOCATED, RESERVED, ALLOCATED_FROM_RESERVED, ACCEPTED, REJECTED, SKIPPED]
    AppState:
      description: Where an application is in its life.
      type: string
      enum: [NEW, NEW_SAVING, SUBMITTED, ACCEPTED, RUNNING, FINISHED, FAILED, KILLED, KILLING]
    AppWait:
      description: An application's wait, summed over its attempts.
      type: object
      properties:
        amWaitMs:
          type: integer
          format: int64
          description: Runs from an attempt's start to the allocation of its first container.
        containerWaitMs:
          type: integer
          format: int64
          description: 'Sums the wait of every other container: three that are pending for 10 s add 30 s.'
        bySize:
          type: array
          items: {$ref: '#/components/schemas/SizeWait'}
          description: Splits both figures by the size of the container, smallest first.
        attempts: {type: array, items: {$ref: '#/components/schemas/AttemptWait'}}
      required: [amWaitMs, containerWaitMs, bySize, attempts]
    Application:
      description: The report on an application. Once it has ended, the amounts that it holds read -1.
      type: object
      properties:
        id: {type: string}
        user: {type: string}
        name: {type: string}
        queue: {type: string}
        state: {$ref: '#/components/schemas/AppState'}
        finalStatus: {$ref: '#/components/schemas/FinalStatus'}
        progress: {type: number, description: Percent.}
        diagnostics: {type: string}
        applicationType: {type: string}
        applicationTags: {type: string, description: Comma-separated.}
        priority: {type: integer, format: int64}
        appNodeLabelExpression: {type: string}
        trackingUrl: {type: string, description: 'The web page of its Hadoop ApplicationMaster, or else its page on this server. Those who manage a running application get a link through its node, which opens the page for whoever has it.'}
        amRPCAddress: {type: string, description: The host and port that its Hadoop ApplicationMaster has registered.}
        amNodeLabelExpression: {type: string}
        unmanagedApplication: {type: boolean}
        logAggregationStatus: {type: string}
        startedTime: {type: integer, format: int64, description: The submission.}
        launchTime: {type: integer, format: int64}
        finishedTime: {type: integer, format: int64}
        elapsedTime: {type: integer, format: int64}
        timeouts: {$ref: '#/components/schemas/Timeouts'}
        allocatedMB: {type: integer, format: int64}
        allocatedVCores: {type: integer, format: int64}
        runningContainers: {type: integer, format: int64}
        memorySeconds: {type: integer, format: int64}
        vcoreSeconds: {type: integer, format: int64}
        preemptedMemorySeconds: {type: integer, format: int64}
        preemptedVcoreSeconds: {type: integer, format: int64}
        endReason: {$ref: '#/components/schemas/EndReason'}
        exitCode:
          type: integer
          format: int64
          description: That of the lowest-numbered instance that failed, and 0 if none did. A signal counts as 128 plus its number. It is nil until the
            application ends, and stays nil if no process gave one.
        graceSeconds: {type: number, description: Nil if the server's grace period applies.}
        waitReason: {$ref: '#/components/schemas/Reason'}
        exitCodeOfMaster: {type: boolean, description: "The exit code is that of an ApplicationMaster, and not of a plain command."}
        submitsApplications: {type: boolean, description: "It may have children, which have the tag child-of:ID."}
        managedBy:
          type: object
          additionalProperties: {type: array, items: {type: string}}
          description: Lists, by Terraform resource, the settings that it manages. See Managed.
        clusterId: {type: integer, format: int64}
        trackingUI: {type: string}
        amContainerLogs: {type: string}
        amHostHttpAddress: {type: string}
        masterNodeId: {type: string}
        reservedMB: {type: integer, format: int64}
        reservedVCores: {type: integer, format: int64}
        queueUsagePercentage: {type: number}
        clusterUsagePercentage: {type: number}
        resourceSecondsMap: {type: object, additionalProperties: true}
        resourceInfo: {type: object, additionalProperties: true}
        resourceRequests: {type: array, items: {type: object, additionalProperties: true}}
        preemptedResourceMB: {type: integer, format: int64}
        preemptedResourceVCores: {type: integer, format: int64}
        numNonAMContainerPreempted: {type: integer, format: int64}
        numAMContainerPreempted: {type: integer, format: int64}
        preemptedResourceSecondsMap: {type: object, additionalProperties: true}
      required: [id, user, name, queue, state, finalStatus]
    Ask:
      description: An ApplicationMaster's request for containers of one kind. rmserver only.
      type: object
      properties:
        allocationRequestId:
          type: integer
          format: int64
          description: Chosen by the master. Only Total may differ when it is sent again.
        total:
          type: integer
          format: int64
          description: Counts every container wanted under this ID since the attempt began, those already granted included. So an ask that crosses a grant
            on the wire never gets too many. A Total at or below the number granted wants no more.
        resource: {$ref: '#/components/schemas/Size'}
        priority: {type: integer, format: int64, description: Among the application's asks; lower goes first.}
        nodeLabel: {type: string, description: Empty takes the application's.}
        locality: {$ref: '#/components/schemas/Locality'}
    Attempt:
      description: One try at running an application.
      type: object
      properties:
        id: {type: integer, format: int64}
        appAttemptId: {type: string}
        appAttemptState: {type: string}
        startTime: {type: integer, format: int64}
        finishedTime: {type: integer, format: int64}
        containerId: {type: string, description: 'Of the master, or of the first instance.'}
        nodeId: {type: string}
        logsLink: {type: string}
        diagnostics: {type: string, description: Says why the attempt ended. rmserver only.}
        host: {type: string, description: As a Hadoop ApplicationMaster has registered it. rmserver only.}
        rpcPort: {type: integer, format: int64, description: As a Hadoop ApplicationMaster has registered it. rmserver only.}
        trackingUrl: {type: string, description: The web page of a Hadoop ApplicationMaster. rmserver only.}
        nodeHttpAddress: {type: string}
        blacklistedNodes: {type: string}
        nodesBlacklistedBySystem: {type: string}
        exportPorts: {type: string}
      required: [id, appAttemptId, appAttemptState, startTime, finishedTime, containerId, nodeId, logsLink, nodeHttpAddress, blacklistedNodes, nodesBlacklistedBySystem,
        exportPorts]
    AttemptWait:
      description: The wait of one attempt.
      type: object
      properties:
        amWaitMs:
          type: integer
          format: int64
          description: Runs from an attempt's start to the allocation of its first container.
        containerWaitMs:
          type: integer
          format: int64
          description: 'Sums the wait of every other container: three that are pending for 10 s add 30 s.'
        bySize:
          type: array
          items: {$ref: '#/components/schemas/SizeWait'}
          description: Splits both figures by the size of the container, smallest first.
        appAttemptId: {type: string}
      required: [amWaitMs, containerWaitMs, bySize, appAttemptId]
    Auth:
      description: Names the way in which a server learns who calls it.
      type: string
      enum: [token, simple]
    Blocker:
      description: An application that holds what another needs. Of held, reserved is the part for containers that have not started, and is absent if there is none.
      type: object
      properties:
        applicationId: {type: string}
        name: {type: string}
        user: {type: string}
        queue: {type: string}
        held: {$ref: '#/components/schemas/Size'}
        reserved: {$ref: '#/components/schemas/Size'}
        expiryTime: {type: string, description: 'A timestamp, or Unlimited.'}
      required: [applicationId, name, user, queue, held, expiryTime]
    Caller:
      description: Who the server takes the sender of a request for. rmserver only.
      type: object
      properties:
        auth: {$ref: '#/components/schemas/Auth'}
        user: {type: string}
        groups: {type: array, items: {type: string}}
        node: {type: string}
        admin: {type: boolean, description: Marks an administrator of the cluster.}
        adminUnderAcls: {type: boolean, description: 'Marks an administrator who acts under a name of their choice, and may submit only where that user may.'}
        tokenId: {type: string, description: Empty for the server's own token.}
        expiryTime: {type: integer, format: int64, description: 'When the token stops working, and 0 for never.'}
      required: [auth, admin]
    ClusterInfo:
      type: object
      properties:
        id: {type: integer, format: int64}
        startedOn: {type: integer, format: int64}
        state: {type: string}
        haState: {type: string}
        resourceManagerVersion: {type: string}
        hadoopVersion: {type: string}
        features: {type: array, items: {type: string}}
        storeSpace: {$ref: '#/components/schemas/StoreSpace'}
        rmStateStoreName: {type: string}
        resourceManagerBuildVersion: {type: string}
        resourceManagerVersionBuiltOn: {type: string}
        hadoopBuildVersion: {type: string}
        hadoopVersionBuiltOn: {type: string}
        haZooKeeperConnectionState: {type: string}
    StoreSpace:
      description: How much room is left for the store, on its disk or under etcd's quota. A standby leaves it out.
      type: object
      properties:
        state:
          description: From LOW on new work is refused, from CRITICAL on no container is allocated, and at FULL only reads are served.
          type: string
          enum: [OK, LOW, CRITICAL, FULL]
        report: {type: string, description: 'The cause and the remedy, unless the state is OK.'}
      required: [state]
    ClusterMetrics:
      description: Counts what the cluster has and does.
      type: object
      properties:
        appsSubmitted: {type: integer, format: int64}
        appsCompleted: {type: integer, format: int64}
        appsPending: {type: integer, format: int64}
        appsRunning: {type: integer, format: int64}
        appsFailed: {type: integer, format: int64}
        appsKilled: {type: integer, format: int64}
        appsCompletedWithFailure: {type: integer, format: int64, description: The part of appsCompleted that did not succeed.}
        totalMB: {type: integer, format: int64}
        allocatedMB: {type: integer, format: int64}
        availableMB: {type: integer, format: int64}
        reservedMB: {type: integer, format: int64}
        pendingMB: {type: integer, format: int64}
        totalVirtualCores: {type: integer, format: int64}
        allocatedVirtualCores: {type: integer, format: int64}
        availableVirtualCores: {type: integer, format: int64}
        reservedVirtualCores: {type: integer, format: int64}
        pendingVirtualCores: {type: integer, format: int64}
        containersAllocated: {type: integer, format: int64}
        containersReserved: {type: integer, format: int64}
        containersPending: {type: integer, format: int64}
        totalNodes: {type: integer, format: int64}
        activeNodes: {type: integer, format: int64}
        unhealthyNodes: {type: integer, format: int64}
        lostNodes: {type: integer, format: int64}
        decommissioningNodes: {type: integer, format: int64}
        decommissionedNodes: {type: integer, format: int64}
        schedulerEventQueueSize: {type: integer, format: int64, description: The number of events that wait for the scheduler.}
        totalUsedResourcesAcrossPartition: {$ref: '#/components/schemas/Resource'}
        totalClusterResourcesAcrossPartition: {$ref: '#/components/schemas/Resource'}
        totalReservedResourcesAcrossPartition: {$ref: '#/components/schemas/Resource'}
        totalAllocatedContainersAcrossPartition: {type: integer, format: int64}
        crossPartitionMetricsAvailable: {type: boolean}
        utilizedMB: {type: integer, format: int64}
        utilizedVirtualCores: {type: integer, format: int64}
        utilizedMBPercent: {type: integer, format: int64}
        utilizedVirtualCoresPercent: {type: integer, format: int64}
        rmSchedulerBusyPercent: {type: integer, format: int64}
        containerAssignedPerSecond: {type: integer, format: int64}
        rebootedNodes: {type: integer, format: int64}
        shutdownNodes: {type: integer, format: int64}
        rmEventQueueSize: {type: integer, format: int64}
      required: [appsSubmitted, appsCompleted, appsPending, appsRunning, appsFailed, appsKilled, appsCompletedWithFailure, totalMB, allocatedMB, availableMB, reservedMB, pendingMB,
        totalVirtualCores, allocatedVirtualCores, availableVirtualCores, reservedVirtualCores, pendingVirtualCores, containersAllocated, containersReserved,
        containersPending, totalNodes, activeNodes, unhealthyNodes, lostNodes, decommissioningNodes, decommissionedNodes, schedulerEventQueueSize, totalUsedResourcesAcrossPartition,
        totalClusterResourcesAcrossPartition, totalReservedResourcesAcrossPartition, totalAllocatedContainersAcrossPartition, crossPartitionMetricsAvailable,
        utilizedMB, utilizedVirtualCores, utilizedMBPercent, utilizedVirtualCoresPercent, rmSchedulerBusyPercent, containerAssignedPerSecond, rebootedNodes,
        shutdownNodes, rmEventQueueSize]
    Code:
      description: The stable name of a refusal. Branch on it, never on a message.
      type: string
      enum: [INVALID, UNAUTHENTICATED, FORBIDDEN, NOT_FOUND, NO_ROUTE, METHOD_NOT_ALLOWED, BODY_TOO_LARGE, REQUEST_TIMEOUT, UNSUPPORTED, UNKNOWN_QUEUE,
        QUEUE_STOPPED, QUEUE_FULL, QUEUE_IN_USE, OVER_QUEUE_LIMIT, CONFLICT, TAG_CLAIMED, ID_EXPIRED, STALE_VERSION,
        STALE_HEARTBEAT, NOT_REGISTERED, ATTEMPT_OVER, TOO_EARLY, OVER_BUDGET, RATE_LIMITED, NODE_UNREACHABLE, UNAVAILABLE, NO_SPACE, INTERNAL]
    Commands:
      description: The text given to the shell.
      type: object
      properties: {command: {type: string}}
    ConfUpdate:
      description: One change of the configuration, applied whole or not at all, in the order of its fields. Keys that it does not mention stay, and an
        empty value deletes its key.
      type: object
      properties:
        remove-queue: {type: array, items: {type: string}}
        add-queue: {type: array, items: {$ref: '#/components/schemas/QueueUpdate'}}
        update-queue: {type: array, items: {$ref: '#/components/schemas/QueueUpdate'}}
        global-updates: {$ref: '#/components/schemas/Entries'}
    ConfWarning:
      description: About a key that rmserver keeps although it has no effect there.
      type: object
      properties: {key: {type: string}, message: {type: string}}
      required: [key, message]
    Container:
      description: A share of one node, and the process that runs in it.
      type: object
      properties:
        containerId: {type: string}
        containerState: {type: string, description: 'NEW, RUNNING or COMPLETE.'}
        nodeId: {type: string}
        allocatedMB: {type: integer, format: int64}
        allocatedVCores: {type: integer, format: int64}
        priority: {type: integer, format: int64}
        startedTime: {type: integer, format: int64, description: The allocation.}
        finishedTime: {type: integer, format: int64}
        containerExitStatus: {type: integer, format: int64, description: 'The exit code, or one of Hadoop''s negative statuses.'}
        diagnosticsInfo: {type: string}
        logUrl: {type: string}
        instance: {type: integer, format: int64, description: 'Of a plain command, from 1.'}
        launchTime: {type: integer, format: int64, description: When the process started.}
        preemptTime: {type: integer, format: int64, description: 'When it will be preempted, if it was warned.'}
        assignedNodeId: {type: string}
        elapsedTime: {type: integer, format: int64}
        nodeHttpAddress: {type: string}
        allocatedResources: {type: object, additionalProperties: true}
        exposedPorts: {type: string}
      required: [containerId, containerState, nodeId, allocatedMB, allocatedVCores, priority, startedTime, finishedTime, containerExitStatus, logUrl, assignedNodeId,
        elapsedTime, nodeHttpAddress, allocatedResources, exposedPorts]
    ContainerLaunch:
      description: Starts a process in a granted container, at most once.
      type: object
      properties: {containerId: {type: string}, launch: {$ref: '#/components/schemas/Launch'}}
    ContainerReport:
      description: Says that a container's process has started, or ended. Times are ages, so that the clocks of node and server need not agree.
      type: object
      properties:
        containerId: {type: string}
        startedAgoMs: {type: integer, format: int64, description: Nil if no process started.}
        ended: {type: boolean}
        endedAgoMs: {type: integer, format: int64}
        exitCode: {type: integer, format: int64, description: Nil if no process started or its exit code is lost.}
        stoppedBy: {$ref: '#/components/schemas/StopCause'}
        diagnostics: {type: string}
    ContainerSignal:
      description: Asks an agent to signal the process group of a container.
      type: object
      properties:
        containerId: {type: string}
        name: {type: string, description: 'SIGQUIT, SIGTERM or SIGKILL.'}
      required: [containerId, name]
    Diagnosis:
      description: Says why an application waits, as of the moment it is read. With nothing waiting it has only the id, the queue and a message. rmserver
        only.
      type: object
      properties:
        applicationId: {type: string}
        queue: {type: string}
        message: {type: string, description: 'One sentence, with the numbers.'}
        reason: {$ref: '#/components/schemas/Reason'}
        shortfall: {$ref: '#/components/schemas/Shortfall'}
        remedies:
          type: array
          items: {$ref: '#/components/schemas/Remedy'}
          description: The changes that help, each on its own. Those after which the application starts come first.
        remedy: {type: string, description: The text of all remedies.}
        setting:
          type: string
          description: The full key of the setting that holds the application back, or else of one that a remedy changes.
        waitingHelps: {type: boolean, description: False if the application would still wait once all that can end by itself has ended.}
        position:
          type: integer
          format: int64
          description: Counts from 1 among the applications that wait in the queue.
        blockers:
          type: array
          items: {$ref: '#/components/schemas/Blocker'}
          description: 'Hold what the application needs: at most ten, the largest first.'
      required: [applicationId, queue, message, waitingHelps]
    EndReason:
      description: Says why an application ended.
      type: string
      enum: [SUCCEEDED, FAILED, KILLED, REJECTED, LIFETIME, QUEUE_TIME, RUN_TIME, NODE_LOST, MEMORY_LIMIT, DISK_LIMIT, UNKNOWN]
    Entries:
      description: "A map of strings in Hadoop's form: {\"entry\":[{\"key\":\u2026,\"value\":\u2026}]} in JSON, and <entry><key>\u2026</key><value>\u2026\
        </value></entry> in XML. Of two entries with one key, the last wins."
      type: object
      properties:
        entry:
          type: array
          items:
            type: object
            properties: {key: {type: string}, value: {type: string}}
            required: [key, value]
    Error:
      description: A refusal. On the wire it stands under the key "RemoteException".
      type: object
      properties:
        exception: {type: string}
        message: {type: string}
        javaClassName: {type: string}
        code: {$ref: '#/components/schemas/Code'}
        field: {type: string, description: 'Names the body field, parameter or configuration key at fault.'}
        retryAfterMs:
          type: integer
          format: int64
          description: Accompanies TOO_EARLY and RATE_LIMITED, more exactly than the header can.
      required: [exception, message, javaClassName]
    Event:
      description: News of one container.
      type: object
      properties:
        number: {type: integer, format: int64, description: 'Rises within an attempt, with gaps.'}
        kind: {$ref: '#/components/schemas/EventKind'}
        containerId: {type: string}
        allocationRequestId: {type: integer, format: int64}
        nodeId: {type: string}
        resource: {$ref: '#/components/schemas/Size'}
        preemptInMs: {type: integer, format: int64}
        exitStatus:
          type: integer
          format: int64
          description: The exit code, ExitAborted, ExitPreempted or ExitOverMemory.
        diagnostics: {type: string}
      required: [number, kind, containerId, allocationRequestId, nodeId, resource]
    EventKind:
      description: Says what happened to a master's container.
      type: string
      enum: [ALLOCATED, PREEMPTING, COMPLETED]
    FinalStatus:
      description: An application's outcome. Only SUCCEEDED is success.
      type: string
      enum: [UNDEFINED, SUCCEEDED, FAILED, KILLED]
    HadoopCredential:
      description: Gives a Hadoop client the rights of the caller who asked for it, over RPC and WebHDFS but not over REST. It ends when it
        expires or is cancelled, and with that caller's token. rmserver only.
      type: object
      properties:
        identifier: {type: string, format: byte, description: That of a Hadoop token. A renewal does not change it.}
        password: {type: string, format: byte, description: That of a Hadoop token. A renewal does not change it.}
        user: {type: string}
        expiryTime: {type: integer, format: int64}
        protection: {type: string, enum: [authentication, privacy], description: What the client must set as hadoop.rpc.protection.}
      required: [identifier, password, user, expiryTime, protection]
    HadoopCredentialRequest:
      description: Asks for a HadoopCredential, or renews one. Every application that is submitted with it gets its timeouts and its grace
        period. rmserver only.
      type: object
      properties:
        validSeconds: {type: integer, format: int64, description: 'How long it lasts unless it is renewed: 1200 by default, and at most 86400.'}
        timeouts: {$ref: '#/components/schemas/TimeoutSettings'}
        graceSeconds: {type: number}
        claim: {$ref: '#/components/schemas/TagClaim'}
    HeartbeatPolicy:
      description: "Sets the interval that nodes and masters are advised to keep (YARN-3630): standard + waiting events \xD7 ratio \xD7 rescale, up to a\
        \ cap. rmserver only."
      type: object
      properties:
        standardIntervalMs: {type: integer, format: int64}
        maxIntervalMs: {type: integer, format: int64}
        masterRatio: {type: number}
        nodeRatio: {type: number}
        maxScale: {type: number, description: 'Bounds a master''s rescale to [1/MaxScale, MaxScale].'}
        automatic: {type: boolean, description: Shifts the two ratios toward whoever causes the backlog.}
    HeartbeatStatus:
      description: Shows the policy at work. Its counts start with the server.
      type: object
      properties:
        backlog: {type: integer, format: int64, description: Events that wait for the scheduler.}
        masterRatio: {type: number}
        nodeRatio: {type: number}
        nodeIntervalMs: {type: integer, format: int64}
        masterIntervalMs: {type: integer, format: int64}
        heldBack: {type: integer, format: int64, description: Counts the heartbeats refused as too early.}
        offenders:
          type: array
          items: {$ref: '#/components/schemas/Offender'}
          description: The present callers with most of them, at most 100.
      required: [backlog, masterRatio, nodeRatio, nodeIntervalMs, masterIntervalMs, heldBack, offenders]
    Launch:
      description: Says what a container runs.
      type: object
      properties:
        commands: {$ref: '#/components/schemas/Commands'}
        environment: {$ref: '#/components/schemas/Entries'}
        local-resources: {$ref: '#/components/schemas/LocalResources'}
        files: {$ref: '#/components/schemas/Entries'}
        secret-environment: {$ref: '#/components/schemas/Entries'}
        verbatim: {type: boolean, description: 'Keeps <LOG_DIR>, <CPS> and {{NAME}} in the command and the environment from being expanded.'}
    LocalResource:
      description: A file that a node fetches before it starts a container.
      type: object
      properties:
        resource: {type: string}
        type: {$ref: '#/components/schemas/ResourceType'}
        visibility: {$ref: '#/components/schemas/Visibility'}
        size: {type: integer, format: int64, description: In bytes.}
        timestamp:
          type: integer
          format: int64
          description: The file's modification time. A file that has another is not used. rmserver takes 0 for any.
        pattern: {type: string, description: 'For [ResourcePattern].'}
    LocalResources:
      description: Maps a path in the working directory to what is put there. Its JSON is that of Entries, with an object for each value.
      type: object
      properties:
        entry:
          type: array
          items:
            type: object
            properties: {key: {type: string}, value: {$ref: '#/components/schemas/LocalResource'}}
            required: [key, value]
    Locality:
      description: Names where a container would rather run. After the scheduler's locality delay it runs anywhere.
      type: object
      properties:
        nodes: {type: array, items: {type: string}}
        racks: {type: array, items: {type: string}}
    LogFile:
      description: A file in a container's log directory, or its own stdout or stderr.
      type: object
      properties:
        name: {type: string}
        size: {type: integer, format: int64}
      required: [name, size]
    LogFileList:
      description: A container's logs, by name. rmserver only.
      type: object
      properties:
        files: {type: array, items: {$ref: '#/components/schemas/LogFile'}}
      required: [files]
    LogReply:
      description: Answers a LogRequest.
      type: object
      properties:
        data: {type: string, format: byte}
        offset: {type: integer, format: int64, description: Of Data in the log.}
        size: {type: integer, format: int64, description: Of the whole log so far.}
        files:
          type: array
          items: {$ref: '#/components/schemas/LogFile'}
          description: The container's logs, if the request names none of them.
        missing: {type: string, description: Says why the node has no such log.}
    LogRequest:
      description: Asks an agent for at most Limit bytes of a log. A negative Offset counts from the end.
      type: object
      properties:
        id: {type: string}
        containerId: {type: string}
        name: {type: string, description: 'Of a LogFile, or empty to list them.'}
        offset: {type: integer, format: int64}
        limit: {type: integer, format: int64}
      required: [id, containerId, name, offset, limit]
    Managed:
      description: Tells the server which settings of an application a Terraform resource would put back at its next apply. The server only passes that
        on to whoever is about to change one. rmserver only.
      type: object
      properties:
        by: {type: string, description: Yarn_application or yarn_application_timeout.}
        settings:
          type: array
          items: {type: string}
          description: Queue, priority, or a TimeoutType. They replace those that By named before.
    MasterReply:
      description: Answers a master's registration, heartbeat or poll for events.
      type: object
      properties:
        nextHeartbeatInterval:
          type: integer
          format: int64
          description: The advised interval. A heartbeat that asks, launches or releases may come earlier, but is refused with CodeTooEarly while there
            is a backlog. In the reply to a poll it is what is left of the last advice.
        events:
          type: array
          items: {$ref: '#/components/schemas/Event'}
          description: Follow the one that the master has seen, in order. Each is repeated until a heartbeat acknowledges it.
      required: [nextHeartbeatInterval]
    NewApplication:
      description: A fresh id to submit under.
      type: object
      properties:
        application-id: {type: string}
        maximum-resource-capability: {$ref: '#/components/schemas/Resource'}
      required: [application-id, maximum-resource-capability]
    Node:
      description: The report on a node.
      type: object
      properties:
        id: {type: string}
        nodeHostName: {type: string}
        rack: {type: string}
        state: {$ref: '#/components/schemas/NodeState'}
        nodeLabels: {type: array, items: {type: string}}
        version: {type: string}
        lastHealthUpdate: {type: integer, format: int64}
        healthReport: {type: string}
        numContainers: {type: integer, format: int64}
        totalResource: {$ref: '#/components/schemas/Resource'}
        usedResource: {$ref: '#/components/schemas/Resource'}
        availableResource: {$ref: '#/components/schemas/Resource'}
        reservedFor: {type: string, description: The application that the node is held for. rmserver only.}
        isolation: {$ref: '#/components/schemas/Isolation'}
        isolationProblem: {type: string, description: 'Why the node has no isolation, if it has none. rmserver only.'}
        address: {type: string, description: As in the node's registration. rmserver only.}
        addressProblem: {type: string, description: As in the node's registration. rmserver only.}
        javaHome: {type: string, description: As in the node's registration. rmserver only.}
        javaProblem: {type: string, description: As in the node's registration. rmserver only.}
        nodeHTTPAddress: {type: string}
        usedMemoryMB: {type: integer, format: int64}
        availMemoryMB: {type: integer, format: int64}
        usedVirtualCores: {type: integer, format: int64}
        availableVirtualCores: {type: integer, format: int64}
        memUtilization: {type: number}
        cpuUtilization: {type: number}
        numRunningOpportContainers: {type: integer, format: int64}
        usedMemoryOpportGB: {type: integer, format: int64}
        usedVirtualCoresOpport: {type: integer, format: int64}
        numQueuedContainers: {type: integer, format: int64}
        allocationTags: {type: object, properties: {}}
        nodeAttributesInfo: {type: object, properties: {}}
        resourceUtilization:
          type: object
          properties:
            nodePhysicalMemoryMB: {type: integer, format: int64}
            nodeVirtualMemoryMB: {type: integer, format: int64}
            nodeCPUUsage: {type: number}
            aggregatedContainersPhysicalMemoryMB: {type: integer, format: int64}
            aggregatedContainersVirtualMemoryMB: {type: integer, format: int64}
            containersCPUUsage: {type: number}
          required: [nodePhysicalMemoryMB, nodeVirtualMemoryMB, nodeCPUUsage, aggregatedContainersPhysicalMemoryMB, aggregatedContainersVirtualMemoryMB,
            containersCPUUsage]
      required: [id, nodeHostName, rack, state, version, lastHealthUpdate, healthReport, numContainers, totalResource, usedResource, availableResource,
        nodeHTTPAddress, usedMemoryMB, availMemoryMB, usedVirtualCores, availableVirtualCores, memUtilization, cpuUtilization, numRunningOpportContainers,
        usedMemoryOpportGB, usedVirtualCoresOpport, numQueuedContainers, allocationTags, nodeAttributesInfo, resourceUtilization]
    NodeHeartbeat:
      description: Reports the containers that the server has not yet acknowledged in their present state.
      type: object
      properties:
        session: {type: integer, format: int64}
        sequence:
          type: integer
          format: int64
          description: Rises from 1 within a session. One that was seen changes nothing, so a heartbeat with other content needs a new one.
        containers: {type: array, items: {$ref: '#/components/schemas/ContainerReport'}}
        healthReport: {type: string, description: Why the node can take no containers. Empty if it is healthy.}
        healthChanged: {type: boolean, description: 'Lets the heartbeat come early, as a report of a container does.'}
        idleApps: {type: array, items: {type: string}, description: 'The applications that have a directory on the node, and no container.'}
    NodeRegistration:
      description: Announces a node. An agent sends it when it starts, and again whenever it is answered with CodeNotRegistered.
      type: object
      properties:
        identity:
          type: string
          description: Random and lasts as long as the agent's data directory. It keeps a second agent from taking the name of one that is alive.
        resource: {$ref: '#/components/schemas/Size'}
        rack: {type: string}
        label: {type: string}
        version: {type: string}
        isolation: {$ref: '#/components/schemas/Isolation'}
        isolationProblem: {type: string, description: 'What the machine lacks, if it has no isolation.'}
        isolationPending: {type: boolean, description: The problem ends with the node's earlier containers.}
        hadoopRpc: {$ref: '#/components/schemas/HadoopRPC'}
        address: {type: string, description: 'The HOST:PORT at which Hadoop''s masters and workers reach the node, while the server offers RPC.'}
        addressProblem: {type: string, description: Why the node has no address although the server offers RPC.}
        javaHome: {type: string, description: 'The Java of Hadoop''s jobs, if the node has one.'}
        javaProblem: {type: string, description: 'Why the node has no Java or, beside a javaHome, why only administrators'' jobs can run that.'}
        healthReport: {type: string, description: As in a heartbeat.}
    Isolation:
      description: Whether a node keeps the containers of different users apart. Without it, a node runs only the applications of administrators.
      type: string
      enum: ['ON', WAIVED]
    NodeReply:
      description: Answers a registration or a heartbeat. What the heartbeat reported is durable.
      type: object
      properties:
        epoch:
          type: integer
          format: int64
          description: Rises with every start of the server. An agent refuses a lower one than it has seen.
        session: {type: integer, format: int64, description: Rises with every registration of the node.}
        nextHeartbeatInterval:
          type: integer
          format: int64
          description: The advised interval. A report of a start or an end may come earlier, but is refused with CodeTooEarly while there is a backlog.
        hadoopRpc: {$ref: '#/components/schemas/HadoopRPC'}
        pageSecret: {type: string, description: Signs the links to the pages of the node's masters. Only a registration's reply has it.}
        endedApps: {type: array, items: {type: string}, description: Those of a heartbeat's idleApps whose directory can go.}
      required: [epoch, session, nextHeartbeatInterval]
    HadoopRPC:
      description: >-
        How the server offers Hadoop's RPC. It is empty if the server does not. A registration that assumes
        something else registers nothing, and its reply has the session 0.
      type: object
      properties:
        protection: {type: string, enum: [authentication, privacy], description: The value for hadoop.rpc.protection.}
        loopback: {type: boolean, description: Only the server's own machine can reach it.}
    NodeState:
      description: Where a node is in its life.
      type: string
      enum: [RUNNING, DECOMMISSIONING, DECOMMISSIONED, UNHEALTHY, LOST]
    Offender:
      description: A node or master that came before the advised interval.
      type: object
      properties:
        kind: {type: string, description: Node or master.}
        id: {type: string, description: The node's name or the attempt's id.}
        heldBack: {type: integer, format: int64}
      required: [kind, id, heldBack]
    Overlap:
      description: Says what a schedule does when its last run is still going.
      type: string
      enum: [skip, replace, allow]
    Property:
      description: One key of the configuration.
      type: object
      properties: {name: {type: string}, value: {type: string}}
      required: [name, value]
    Queue:
      description: A queue and all below it. Leaves have the fields on users and masters, and the root has health.
      type: object
      properties:
        absoluteCapacity: {type: number}
        absoluteMaxCapacity: {type: number}
        absoluteUsedCapacity: {type: number}
        allocatedContainers: {type: integer, format: int64}
        autoCreateChildQueueEnabled: {type: boolean}
        autoCreationEligibility: {type: string}
        autoQueueLeafTemplateProperties: {type: object, properties: {}}
        autoQueueParentTemplateProperties: {type: object, properties: {}}
        autoQueueTemplateProperties: {type: object, properties: {}}
        capacities:
          type: object
          properties:
            queueCapacitiesByPartition:
              type: array
              items:
                type: object
                properties:
                  absoluteCapacity: {type: number}
                  absoluteMaxCapacity: {type: number}
                  absoluteUsedCapacity: {type: number}
                  capacity: {type: number}
                  configuredMaxResource: {$ref: '#/components/schemas/Resource'}
                  configuredMinResource: {$ref: '#/components/schemas/Resource'}
                  effectiveMaxResource: {$ref: '#/components/schemas/Resource'}
                  effectiveMinResource: {$ref: '#/components/schemas/Resource'}
                  maxAMLimitPercentage: {type: number}
                  maxCapacity: {type: number}
                  normalizedWeight: {type: number}
                  partitionName: {type: string}
                  queueCapacityVectorInfo:
                    type: object
                    properties:
                      capacityVectorEntries:
                        type: array
                        items: {type: object, properties: {resourceName: {type: string}, resourceValue: {type: string}}}
                      configuredCapacityVector: {type: string}
                  usedCapacity: {type: number}
                  weight: {type: number}
        capacity: {type: number}
        creationMethod: {type: string}
        headroom: {$ref: '#/components/schemas/Size'}
        health:
          type: object
          properties:
            lastRunDetails:
              type: array
              items:
                type: object
                properties:
                  count: {type: integer, format: int64}
                  operation: {type: string}
                  resources: {$ref: '#/components/schemas/Resource'}
            lastrun: {type: integer, format: int64}
            operationsInfo:
              type: array
              items:
                type: object
                properties:
                  containerId: {type: string}
                  nodeId: {type: string}
                  operation: {type: string}
                  queue: {type: string}
        hideReservationQueues: {type: boolean}
        isAbsoluteResource: {type: boolean}
        leafQueueTemplate: {type: object, properties: {}}
        maxCapacity: {type: number}
        maxEffectiveCapacity: {$ref: '#/components/schemas/Resource'}
        maxParallelApps: {type: integer, format: int64}
        maximumAllocation: {$ref: '#/components/schemas/Resource'}
        minEffectiveCapacity: {$ref: '#/components/schemas/Resource'}
        mode: {type: string}
        nodeLabels: {type: array, items: {type: string}}
        normalizedWeight: {type: number}
        numApplications: {type: integer, format: int64}
        orderingPolicyInfo: {type: string}
        pending: {$ref: '#/components/schemas/Size'}
        pendingContainers: {type: integer, format: int64}
        queueAcls:
          type: object
          properties:
            queueAcl:
              type: array
              items: {type: object, properties: {accessControlList: {type: string}, accessType: {type: string}}}
        queueCapacityVectorInfo:
          type: object
          properties:
            capacityVectorEntries:
              type: array
              items: {type: object, properties: {resourceName: {type: string}, resourceValue: {type: string}}}
            configuredCapacityVector: {type: string}
        queueName: {type: string}
        queuePath: {type: string}
        queuePriority: {type: integer, format: int64}
        queueType: {type: string}
        queues:
          type: object
          properties: {queue: {type: array, items: {$ref: '#/components/schemas/Queue'}}}
        reservedContainers: {type: integer, format: int64}
        resources:
          type: object
          properties:
            resourceUsagesByPartition:
              type: array
              items:
                type: object
                properties:
                  partitionName: {type: string}
                  used: {$ref: '#/components/schemas/Resource'}
                  reserved: {$ref: '#/components/schemas/Resource'}
                  pending: {$ref: '#/components/schemas/Resource'}
                  amUsed: {$ref: '#/components/schemas/Resource'}
                  amLimit: {$ref: '#/components/schemas/Resource'}
                  userAmLimit: {$ref: '#/components/schemas/Resource'}
        resourcesUsed: {$ref: '#/components/schemas/Resource'}
        state: {type: string}
        type: {type: string}
        usedCapacity: {type: number}
        weight: {type: number}
        AMResourceLimit: {$ref: '#/components/schemas/Resource'}
        configuredMaxAMResourceLimit: {type: number}
        defaultApplicationLifetime: {type: integer, format: int64}
        defaultPriority: {type: integer, format: int64}
        intraQueuePreemptionDisabled: {type: boolean}
        isAutoCreatedLeafQueue: {type: boolean}
        maxApplicationLifetime: {type: integer, format: int64}
        maxApplications: {type: integer, format: int64}
        maxApplicationsPerUser: {type: integer, format: int64}
        numActiveApplications: {type: integer, format: int64}
        numContainers: {type: integer, format: int64}
        numPendingApplications: {type: integer, format: int64}
        preemptionDisabled: {type: boolean}
        usedAMResource: {$ref: '#/components/schemas/Resource'}
        userAMResourceLimit: {$ref: '#/components/schemas/Resource'}
        userLimit: {type: number}
        userLimitFactor: {type: number}
        users:
          type: object
          properties:
            user:
              type: array
              items:
                type: object
                properties:
                  AMResourceUsed: {$ref: '#/components/schemas/Resource'}
                  isActive: {type: boolean}
                  numActiveApplications: {type: integer, format: int64}
                  numPendingApplications: {type: integer, format: int64}
                  resources:
                    type: object
                    properties:
                      resourceUsagesByPartition:
                        type: array
                        items:
                          type: object
                          properties:
                            partitionName: {type: string}
                            used: {$ref: '#/components/schemas/Resource'}
                            reserved: {$ref: '#/components/schemas/Resource'}
                            pending: {$ref: '#/components/schemas/Resource'}
                            amUsed: {$ref: '#/components/schemas/Resource'}
                            amLimit: {$ref: '#/components/schemas/Resource'}
                            userAmLimit: {$ref: '#/components/schemas/Resource'}
                  resourcesUsed: {$ref: '#/components/schemas/Resource'}
                  userResourceLimit: {$ref: '#/components/schemas/Resource'}
                  userWeight: {type: number}
                  username: {type: string}
    QueueUpdate:
      description: Sets keys of one queue, named without prefix and path.
      type: object
      properties: {queue-name: {type: string}, params: {$ref: '#/components/schemas/Entries'}}
    QueueWait:
      description: The wait in a queue and all below it, since the queue was made.
      type: object
      properties:
        amWaitMs:
          type: integer
          format: int64
          description: Runs from an attempt's start to the allocation of its first container.
        containerWaitMs:
          type: integer
          format: int64
          description: 'Sums the wait of every other container: three that are pending for 10 s add 30 s.'
        bySize:
          type: array
          items: {$ref: '#/components/schemas/SizeWait'}
          description: Splits both figures by the size of the container, smallest first.
        queuePath: {type: string}
        windowSeconds: {type: integer, format: int64}
        count: {type: integer, format: int64}
        p50Ms: {type: integer, format: int64}
        p95Ms: {type: integer, format: int64}
        p99Ms: {type: integer, format: int64}
        oldestWaiter: {$ref: '#/components/schemas/Waiter'}
        waitersByReason:
          type: object
          additionalProperties: {type: integer, format: int64}
          description: Counts the applications that wait now.
      required: [amWaitMs, containerWaitMs, bySize, queuePath, windowSeconds, count, p50Ms, p95Ms, p99Ms, waitersByReason]
    Reason:
      description: The stable name of a cause for not placing a container.
      type: string
      enum: [NO_NODES, NO_MATCHING_LABEL, TOO_LARGE_FOR_ANY_NODE, MAX_PARALLEL_APPS, AM_LIMIT, QUEUE_MAX_CAPACITY, USER_LIMIT, CLUSTER_FULL, LOCALITY_DELAY,
        NOTHING_PENDING, CANNOT_ACCESS_NODE, NODE_TOO_FULL, NODE_TOO_SMALL, NODE_RESERVED, BEHIND_EARLIER_APPLICATION, ROOM_WITHHELD, NO_STORE_SPACE,
        NO_ISOLATION, NO_NODE_ADDRESS, NO_JAVA, NODES_EXCLUDED, AM_DEADLOCK, NO_ROOM_FOR_WORKERS]
    Remedy:
      description: 'One way to end a wait: what to change, and to which value. A kind has only the fields that name it.'
      type: object
      properties:
        kind:
          type: string
          description: Later releases may add kinds.
          enum: [SET, RESUBMIT, ASK, RESUME_NODE, REPAIR_NODE, MOVE, PRIORITY, KILL, ADD_NODE, FREE_SPACE, WAIT]
        text: {type: string, description: The remedy in words.}
        starts: {type: boolean, description: The application gets its container if nothing else changes.}
        nextReason: {$ref: '#/components/schemas/Reason'}
        settings:
          type: array
          description: SET, and ADD_NODE if the queue may not use the label yet. To be changed in one request.
          items:
            type: object
            properties: {key: {type: string}, value: {type: string}}
            required: [key, value]
        resource: {$ref: '#/components/schemas/Size'}
        nodeLabel: {type: string, description: 'RESUBMIT and ADD_NODE, which also have a resource, as ASK does. Absent for no label.'}
        java: {type: boolean, description: The node to add must have Java.}
        nodeId: {type: string, description: RESUME_NODE and REPAIR_NODE.}
        queue: {type: string, description: MOVE.}
        priority: {type: integer, format: int32, description: PRIORITY. It puts the application first among those that wait in its queue.}
        applicationIds:
          type: array
          items: {type: string}
          description: KILL. All of them must end.
        conf:
          type: object
          additionalProperties: {type: string}
          description: RESUBMIT and ASK. The settings of Spark, Flink or MapReduce with which to run the job again.
      required: [kind, text]
    Resource:
      description: A Size in the long form of Hadoop's replies.
      type: object
      properties:
        memory: {type: integer, format: int64}
        vCores: {type: integer, format: int64}
        resourceInformations:
          type: object
          properties:
            resourceInformation:
              type: array
              items:
                type: object
                properties:
                  maximumAllocation: {type: integer, format: int64}
                  minimumAllocation: {type: integer, format: int64}
                  name: {type: string}
                  resourceType: {type: string}
                  units: {type: string}
                  value: {type: integer, format: int64}
                required: [maximumAllocation, minimumAllocation, name, resourceType, units, value]
          required: [resourceInformation]
      required: [memory, vCores, resourceInformations]
    ResourceType:
      description: Says what a node does with a LocalResource that it has fetched.
      type: string
      enum: [FILE, ARCHIVE, PATTERN]
    Schedule:
      description: Submits an application again and again, at most once for each of its scheduled times. rmserver only.
      type: object
      properties:
        name: {type: string}
        cron:
          type: string
          description: Has five fields, or is a word such as @hourly. It is read in TimeZone, an IANA name, or in UTC if that is empty.
        timeZone: {type: string}
        intervalMs: {type: integer, format: int64}
        overlap: {$ref: '#/components/schemas/Overlap'}
        maxLatenessMs:
          type: integer
          format: int64
          description: How long after its scheduled time a run may still start. Of several that were missed, only the latest does.
        paused: {type: boolean, description: Skips every scheduled time. Those runs are not started later.}
        application: {$ref: '#/components/schemas/Submission'}
        status: {$ref: '#/components/schemas/ScheduleStatus'}
    ScheduleStatus:
      description: What a schedule has done.
      type: object
      properties:
        user: {type: string, description: 'Who wrote it last, and owns its runs.'}
        redacted:
          type: boolean
          description: Says that the command, the environment and the files are left out, because the caller is neither that user nor an administrator.
        hasSecrets: {type: boolean, description: 'Says that the application has some, which a write without them removes.'}
        nextTime: {type: integer, format: int64, description: 0 while it is paused.}
        lastTime: {type: integer, format: int64, description: The scheduled time of the last run.}
        lastApplicationId: {type: string}
        lastProblem: {type: string, description: Says why the latest scheduled time had no run. A run clears it.}
        runs: {type: integer, format: int64}
        skipped: {type: integer, format: int64, description: For an overlap.}
        missed:
          type: integer
          format: int64
          description: How often it fired too late; once may cover many scheduled times.
        refused: {type: integer, format: int64, description: By the queue or for a budget of its user.}
    SchedulerConf:
      description: The stored configuration, without defaults.
      type: object
      properties:
        property: {type: array, items: {$ref: '#/components/schemas/Property'}}
        versionID: {type: integer, format: int64, description: Rises by 1 with every accepted change.}
        warnings: {type: array, items: {$ref: '#/components/schemas/ConfWarning'}}
      required: [property]
    Shortfall:
      description: Gives the numbers behind a refusal, in the resource that is short.
      type: object
      properties:
        resource: {type: string}
        asked: {type: integer, format: int64}
        used: {type: integer, format: int64}
        limit: {type: integer, format: int64}
      required: [resource, asked, used, limit]
    Size:
      description: An amount of memory and vcores.
      type: object
      properties: {memory: {type: integer, format: int64}, vCores: {type: integer, format: int64}}
      required: [memory, vCores]
    SizeWait:
      description: The part of a Wait that was for containers of one size.
      type: object
      properties:
        size: {$ref: '#/components/schemas/Size'}
        amWaitMs: {type: integer, format: int64}
        containerWaitMs: {type: integer, format: int64}
      required: [size, amWaitMs, containerWaitMs]
    StopCause:
      description: Says why an agent ended a container.
      type: string
      enum: [ORDER, DEADLINE, MEMORY, DISK, NODE_FAULT, INTERRUPTED]
    Submission:
      description: Describes an application to run. Sending one again changes nothing.
      type: object
      properties:
        application-id: {type: string}
        application-name: {type: string}
        application-type: {type: string}
        queue: {type: string, description: 'A path, or a unique leaf name; empty lets the mappings choose.'}
        priority: {type: integer, format: int64, description: Higher goes first; nil takes the queue's default.}
        application-tags: {$ref: '#/components/schemas/Tags'}
        am-container-spec: {$ref: '#/components/schemas/Launch'}
        resource: {$ref: '#/components/schemas/Size'}
        max-app-attempts: {type: integer, format: int64}
        app-node-label-expression: {type: string}
        instances: {type: integer, format: int64, description: Copies of a plain command; 0 means 1.}
        master: {type: boolean, description: The command registers and asks for containers.}
        locality: {$ref: '#/components/schemas/Locality'}
        timeouts: {$ref: '#/components/schemas/TimeoutSettings'}
        graceSeconds: {type: number, description: The time from SIGTERM to SIGKILL. nil takes the server's.}
        submitsApplications: {type: boolean, description: The command may submit as its owner. What it submits ends when it does.}
        claim: {$ref: '#/components/schemas/TagClaim'}
        overRpc: {type: boolean, description: 'One of Hadoop''s clients submitted it. It can be read, but not submitted again.'}
    TagClaim:
      description: Refuses a submission with TAG_CLAIMED if its user has a newer application with the tag, live or in the history. It is not stored.
      type: object
      properties:
        tag: {type: string, description: One of the submission's tags.}
        after: {type: string, description: 'The newest application with the tag that the caller has seen, if any.'}
      required: [tag]
    Tags:
      description: Labels an application. Servers keep them in lower case, as a set.
      type: object
      properties: {tag: {type: array, items: {type: string}}}
    Timeout:
      description: A deadline as the server reports it.
      type: object
      properties:
        type: {$ref: '#/components/schemas/TimeoutType'}
        expiryTime: {type: string, description: 'A timestamp, or Unlimited.'}
        remainingTimeInSeconds: {type: integer, format: int64, description: '-1 with no limit, and otherwise never below 0.'}
        totalSeconds:
          type: number
          description: The limit of a QueueTime or RunTime. These are listed only if they are set, and their ExpiryTime is Unlimited while their clock does
            not run.
        fromQueue: {type: string, description: The queue whose default or maximum gave a Lifetime. rmserver only.}
        warning: {type: string}
      required: [type, expiryTime, remainingTimeInSeconds]
    TimeoutSetting:
      description: Sets a deadline by ExpiryTime or by TotalSeconds. Neither depends on when the request arrives, so it can be repeated.
      type: object
      properties:
        type: {$ref: '#/components/schemas/TimeoutType'}
        expiryTime:
          type: string
          description: A timestamp from FormatInstant. rmserver also takes RFC 3339 and Unlimited, and for a type other than Lifetime only that.
        totalSeconds: {type: number, description: Counts from submission and may have a fraction. rmserver only.}
    TimeoutSettings:
      description: The deadlines that are set together with a submission.
      type: object
      properties: {timeout: {type: array, items: {$ref: '#/components/schemas/TimeoutSetting'}}}
    TimeoutType:
      description: Names a clock that can end an application (YARN-3813).
      type: string
      enum: [LIFETIME, QUEUE_TIME, RUN_TIME]
    Timeouts:
      description: An application's deadlines, one of each type.
      type: object
      properties: {timeout: {type: array, items: {$ref: '#/components/schemas/Timeout'}}}
      required: [timeout]
    Token:
      description: Describes a bearer token of one user or one node. rmserver only. Whoever creates a token chooses its secret, and sends only the hash.
        So the request can be repeated, and no reply ever holds a secret.
      type: object
      properties:
        user: {type: string}
        groups: {type: array, items: {type: string}}
        node: {type: string}
        admin: {type: boolean, description: Makes the user an administrator of the cluster.}
        note: {type: string}
        expiryTime: {type: integer, format: int64, description: 'When it stops working, and 0 for never.'}
        sha256: {type: string, description: HashToken of the secret. No reply has it.}
        id: {type: string}
        createdTime: {type: integer, format: int64}
        createdBy: {type: string}
        revokedTime: {type: integer, format: int64}
    Unregister:
      description: Gives an application's outcome. Its containers are stopped, and it ends when they and the master have.
      type: object
      properties: {finalStatus: {$ref: '#/components/schemas/FinalStatus'}, diagnostics: {type: string}}
    Visibility:
      description: Says who may share a node's copy of a LocalResource.
      type: string
      enum: [APPLICATION, PRIVATE, PUBLIC]
    Waiter:
      description: An application that has had a container pending for WaitMs without a break.
      type: object
      properties: {applicationId: {type: string}, waitMs: {type: integer, format: int64}}
      required: [applicationId, waitMs]
    Content:
      description: Names bytes that the server stores.
      type: object
      properties:
        sha256: {type: string, description: In lower-case hex.}
        size: {type: integer, format: int64}
      required: [sha256, size]
    LaunchManifest:
      description: A container's launch, with its large parts as references. storedRest is JSON with command, environment, files and resources,
        and storedSecrets is JSON with secrets. The variables of launch win over those of both.
      type: object
      properties:
        launch: {$ref: '#/components/schemas/Launch'}
        storedFiles: {type: object, additionalProperties: {$ref: '#/components/schemas/Content'}, description: Further files by path.}
        staged: {type: object, additionalProperties: {$ref: '#/components/schemas/StagedResource'}, description: Further local resources by path.}
        storedRest: {$ref: '#/components/schemas/Content'}
        storedSecrets: {$ref: '#/components/schemas/Content'}
        hadoop: {$ref: '#/components/schemas/HadoopLaunch'}
      required: [launch]
    HadoopLaunch:
      description: Marks a launch that came over Hadoop's RPC. Large credentials and a large shuffleToken are in storedSecrets instead.
      type: object
      properties:
        credentials: {type: string, format: byte, description: The job's token file.}
        shuffleToken: {type: string, format: byte, description: The token with which MapReduce's reducers sign their requests.}
        tokens: {type: array, items: {$ref: '#/components/schemas/HadoopToken'}, description: They join the job's own in the container's token file.}
    HadoopToken:
      description: A token as Hadoop's clients hold it.
      type: object
      properties:
        identifier: {type: string, format: byte}
        password: {type: string, format: byte}
        kind: {type: string}
        service: {type: string}
    StagedResource:
      description: A local resource that its user has put into the server's staging area.
      type: object
      properties:
        fileName: {type: string, description: The last part of its path there. It tells an archive's format.}
        content: {$ref: '#/components/schemas/Content'}
        type: {$ref: '#/components/schemas/ResourceType'}
        pattern: {type: string}
      required: [fileName, content, type]
    WantedContainer:
      description: One container of a node's Work.
      type: object
      properties:
        containerId: {type: string}
        resource: {$ref: '#/components/schemas/Size'}
        user: {type: string, description: The owner of the container's application.}
        admin: {type: boolean, description: The owner submitted it as an administrator.}
        launch: {$ref: '#/components/schemas/Launch'}
        fetchLaunch: {type: boolean, description: Stands in for launch. The agent must fetch the container's LaunchManifest.}
        expand: {type: boolean, description: 'Asks for <LOG_DIR>, <CPS> and {{NAME}} to be expanded in the launch, except in its secrets.'}
        master: {type: boolean, description: Asks for the server's address in EnvEndpoints.}
        submitsWith: {$ref: '#/components/schemas/HadoopToken'}
        stop: {type: boolean, description: Asks for SIGTERM now and SIGKILL after GraceMs.}
        graceMs: {type: integer, format: int64}
        remainingMs:
          type: integer
          format: int64
          description: The time to the deadline, at which the agent stops the container by itself. It is nil if there is none.
      required: [containerId, resource, graceMs]
    Work:
      description: Every container that the server wants on a node. The agent ends any other that it runs. A container that has left the list never returns
        to it.
      type: object
      properties:
        epoch: {type: integer, format: int64}
        version:
          type: string
          description: Goes into the next poll, which returns when there is another one. Sending it confirms that this work, deadlines included, has been
            taken in.
        containers: {type: array, items: {$ref: '#/components/schemas/WantedContainer'}}
        logRequests:
          type: array
          items: {$ref: '#/components/schemas/LogRequest'}
          description: Each given out once, and each wants a LogReply.
        signals:
          type: array
          items: {$ref: '#/components/schemas/ContainerSignal'}
          description: Each given out once too.
      required: [epoch, version, containers]
