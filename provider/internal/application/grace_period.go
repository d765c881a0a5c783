package application

import (
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// grace returns the grace period, and 0 if it is the server's.
func (l *limitsModel) grace() time.Duration {
	d, _ := api.ParseDuration(l.GracePeriod.ValueString()) // the framework has validated it
	return d
}

func (l *limitsModel) graceSeconds() *float64 {
	if !tfutil.IsSet(l.GracePeriod) {
		return nil
	}
	return new(l.grace().Seconds())
}

func validateGracePeriod(s string) error {
	d, err := api.ParseDuration(s)
	if err == nil && d > api.MaxGrace {
		return fmt.Errorf("%q is longer than %s, the longest grace period; shorten it", s, api.FormatDuration(api.MaxGrace))
	}
	return err
}

func sameGracePeriod(a, b string) bool {
	x, errX := api.ParseDuration(a)
	y, errY := api.ParseDuration(b)
	return errX == nil && errY == nil && x == y
}

// gracePeriodOf is null for an application that has the server's grace period.
func gracePeriodOf(app api.App) types.String {
	if app.GraceSeconds == nil {
		return types.StringNull()
	}
	return types.StringValue(api.FormatDuration(fromWireSeconds(*app.GraceSeconds)))
}
