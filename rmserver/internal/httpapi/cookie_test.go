package httpapi_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestCookieReplacesTheUserNameUnderSimpleAuth(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, SimpleAuth: true})
	cookie, _, _ := strings.Cut(s.get("/info?user.name=zo%C3%AB%3B%26").header.Get("Set-Cookie"), ";")
	s.do("GET", "/whoami", nil, "Cookie", cookie).has("caller.user", "zoë;&")
	s.do("GET", "/whoami?user.name=bob", nil, "Cookie", cookie).has("caller.user", "bob")
}

func TestCookieIsIgnoredUnderTokenAuth(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	equal(t, "Set-Cookie", s.get("/info?user.name=ann").header.Get("Set-Cookie"), "")
	s.do("GET", "/whoami", nil, "Cookie", "hadoop.auth=u=someone").has("caller.user", s.get("/whoami").at("caller.user"))
}
