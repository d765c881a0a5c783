package httpapi

import (
	"net/http"
	"net/url"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

const userCookie = "hadoop.auth"

// RememberUser is for a server under simple authentication. As Hadoop does, it answers
// user.name with a cookie, which then replaces that parameter: some clients name their user
// only once. The cookie proves nothing, and so is not signed.
func RememberUser(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, err := claimedUser(r)
		switch {
		case err != nil || auth.ValidateUserName(user) != nil:
			// The API refuses the request.
		case user != "":
			http.SetCookie(w, &http.Cookie{ //nolint:gosec // it is no secret, and plain HTTP needs it too
				Name: userCookie, Value: url.Values{"u": {user}}.Encode(), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
			})
		default:
			r = withRememberedUser(r)
		}
		next.ServeHTTP(w, r)
	})
}

// withRememberedUser returns r with the user in its cookie, if it has one, as user.name.
func withRememberedUser(r *http.Request) *http.Request {
	cookie, err := r.Cookie(userCookie)
	if err != nil {
		return r
	}
	fields, _ := url.ParseQuery(cookie.Value)
	if user := fields.Get("u"); user != "" {
		r = r.Clone(r.Context())
		r.URL.RawQuery = url.Values{"user.name": {user}}.Encode() + "&" + r.URL.RawQuery
	}
	return r
}
