package httpapi

import (
	"errors"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// restWording is how the REST API words the subject of a [refusal.Error].
type restWording struct {
	// field is the body field, parameter or header at fault. In it, {index} stands for
	// a position in a list, and {resource} for a key of an [api.Size].
	field string
	// remedy follows the message, where the advice depends on the protocol.
	remedy string
}

var restWordings = map[refusal.Subject]restWording{
	refusal.UnissuedID:      {"application-id", "get an id from POST " + api.BasePath + "/apps/new-application"},
	refusal.Queue:           {field: "queue"},
	refusal.Size:            {field: "resource.{resource}"},
	refusal.NodeLabel:       {field: "app-node-label-expression"},
	refusal.Lifetime:        {field: "timeouts"},
	refusal.TimeoutDeadline: {field: "timeout.expiryTime"},
	refusal.TimeoutLength:   {field: "timeout.totalSeconds"},

	refusal.Sequence:     {field: "sequence"},
	refusal.SeenEvent:    {field: "seenEvent"},
	refusal.Ask:          {field: "asks[{index}]"},
	refusal.AskSize:      {field: "asks[{index}].resource.{resource}"},
	refusal.AskNodeLabel: {field: "asks[{index}].nodeLabel"},
	refusal.Launch:       {field: "launches[{index}].containerId"},
	refusal.Release:      {field: "releases[{index}]"},

	refusal.UnknownNode:  {"nodeId", "GET " + api.BasePath + "/nodes lists them"},
	refusal.NodeIdentity: {"identity", "choose another --name, or wait until that node is declared lost"},
	refusal.NodeSession:  {field: "session"},
	refusal.Overcommit:   {"overCommitTimeout", "give -1 to let them end by themselves"},

	refusal.ConfVersion:  {field: "If-Match"},
	refusal.AddedQueue:   {field: "add-queue"},
	refusal.RemovedQueue: {field: "remove-queue"},

	refusal.UnknownSchedule: {"name", "GET " + api.BasePath + "/schedules lists them"},
	refusal.ScheduleName:    {field: "name"},
	refusal.Cron:            {field: "cron"},
	refusal.TimeZone:        {field: "timeZone"},

	refusal.StoredBudget:   {remedy: "an operator can raise --user-stored-mb of rmserver serve"},
	refusal.RecordBudget:   {remedy: "an operator can raise --user-records-mb of rmserver serve"},
	refusal.ScheduleBudget: {remedy: "an operator can raise --user-schedules of rmserver serve"},
	refusal.RunBudget:      {remedy: "an operator can raise --user-runs-per-second of rmserver serve"},

	refusal.TokenID:     {field: "id"},
	refusal.TokenHash:   {field: "token.sha256"},
	refusal.TokenExpiry: {field: "token.expiryTime"},
}

// sizeKeys are the JSON keys of an [api.Size], by the resource's name.
var sizeKeys = map[string]string{api.ResourceMemory: "memory", api.ResourceVCores: "vCores"}

// inRESTWords turns a refusal by the core into an [api.Error] that names this API's
// fields and routes. It returns any other error as it is.
func inRESTWords(err error) error {
	if scheduled, ok := errors.AsType[*refusal.ScheduledAppError](err); ok {
		return api.Within("application", inRESTWords(scheduled.Err))
	}
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	wording := restWordings[refused.Subject]
	placeholders := strings.NewReplacer("{index}", strconv.Itoa(refused.Index), "{resource}", sizeKeys[refused.Resource.Name()])
	e := &api.Error{Code: refused.Code, Field: placeholders.Replace(wording.field), Message: refused.Message}
	e.RetryAfterMs = refused.RetryAfterMs
	if wording.remedy != "" {
		e.Message += "; " + wording.remedy
	}
	return e
}
