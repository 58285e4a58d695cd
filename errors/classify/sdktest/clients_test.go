package sdktest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/slack-go/slack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	kube "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	invalid    = "VALIDATION_ERROR temporary=false unknown=false 0s"
	missing    = "ITEM_NOT_FOUND temporary=false unknown=false 0s"
	refused    = "AUTH_ERROR temporary=false unknown=false 0s"
	badSetUp   = "CONFIG_ERROR temporary=false unknown=false 0s"
	busy       = "HTTP_ERROR temporary=true unknown=false 0s"
	lockWait   = "TIMEOUT temporary=true unknown=false 0s"
	broken     = "HTTP_ERROR temporary=true unknown=true 0s"
	overloaded = "RATE_LIMITED temporary=true unknown=false 0s"
	waitSeven  = "RATE_LIMITED temporary=true unknown=false 7s"
	timedOut   = "TIMEOUT temporary=true unknown=true 0s"
	cancelled  = "ABORTED temporary=false unknown=true 0s"
	unreadable = "INVALID_RESPONSE temporary=false unknown=true 0s"
	lost       = "NETWORK_ERROR temporary=true unknown=true 0s"
)

// check holds a wrapped error to the verdict. Flattened to text it may say less, but never loses the
// warning that the work may have been done.
func check(t *testing.T, want string, err error) {
	t.Helper()
	e := classified(t, err)
	assert.Equal(t, want, verdict(e), err)
	if e.OutcomeUnknown() {
		assert.True(t, classified(t, errors.New(err.Error())).OutcomeUnknown(), "as text: %v", err)
	}
}

func TestKubernetes(t *testing.T) {
	pods, why := schema.GroupResource{Resource: "pods"}, errors.New("no")
	for err, want := range map[error]string{
		kube.NewNotFound(pods, "rate-limit-exceeded"):                                    missing,
		kube.NewForbidden(pods, "web", why):                                              refused,
		kube.NewUnauthorized(""):                                                         refused,
		kube.NewInvalid(schema.GroupKind{Kind: "Pod"}, "web", nil):                       invalid,
		kube.NewConflict(pods, "web", errors.New("the object has been modified; retry")): busy,
		kube.NewTooManyRequests("later", 7):                                              waitSeven,
		kube.NewServiceUnavailable("later"):                                              busy,
		kube.NewInternalError(why):                                                       broken,
		kube.NewTimeoutError("request did not complete within 30s", 0):                   timedOut,
	} {
		check(t, want, err)
	}
}

func TestConnect(t *testing.T) {
	call := func(s *httptest.Server) error {
		_, err := connect.NewClient[emptypb.Empty, emptypb.Empty](s.Client(), s.URL+"/a.B/C").CallUnary(t.Context(), connect.NewRequest(&emptypb.Empty{}))
		return err
	}
	answer := func(e *connect.Error) *httptest.Server {
		s := httptest.NewServer(connect.NewUnaryHandler("/a.B/C", func(context.Context, *connect.Request[emptypb.Empty]) (*connect.Response[emptypb.Empty], error) {
			return nil, e
		}))
		t.Cleanup(s.Close)
		return s
	}
	no := errors.New("no")
	for code, want := range map[connect.Code]string{
		connect.CodeNotFound: missing, connect.CodeInvalidArgument: invalid, connect.CodeUnauthenticated: refused, connect.CodeAborted: busy,
		connect.CodeResourceExhausted: overloaded, connect.CodeInternal: broken, connect.CodeDeadlineExceeded: timedOut, connect.CodeUnavailable: lost,
	} {
		check(t, want, call(answer(connect.NewError(code, no))))
	}

	inHeader, inDetail := connect.NewError(connect.CodeResourceExhausted, no), connect.NewError(connect.CodeResourceExhausted, no)
	inHeader.Meta().Set("Retry-After", "7")
	detail, err := connect.NewErrorDetail(&errdetails.RetryInfo{RetryDelay: durationpb.New(7 * time.Second)})
	require.NoError(t, err)
	inDetail.AddDetail(detail)
	check(t, waitSeven, call(answer(inHeader)))
	check(t, waitSeven, call(answer(inDetail)))

	check(t, overloaded, call(serve(t, 429, nil, "")))
	proto := http.Header{"Content-Type": {"application/proto"}}
	check(t, unreadable, call(serve(t, 200, proto, "not a message")))
	large := serve(t, 200, proto, "\x08\x01")
	_, err = connect.NewClient[emptypb.Empty, emptypb.Empty](large.Client(), large.URL+"/a.B/C", connect.WithReadMaxBytes(1)).
		CallUnary(t.Context(), connect.NewRequest(&emptypb.Empty{}))
	check(t, "VALIDATION_ERROR temporary=false unknown=true 0s", err)

	check(t, lost, call(serve(t, 0, nil, "")))
	closed := answer(nil)
	closed.Close()
	check(t, "NETWORK_ERROR temporary=true unknown=false 0s", call(closed))
}

func TestSlack(t *testing.T) {
	post := func(status int, body string) error {
		s := serve(t, status, http.Header{"Retry-After": {"7"}, "Content-Type": {"application/json"}}, body)
		_, _, err := slack.New(key, slack.OptionAPIURL(s.URL+"/"), slack.OptionHTTPClient(s.Client())).PostMessageContext(t.Context(), "C1")
		return err
	}
	for code, want := range map[string]string{
		"channel_not_found": missing, "invalid_auth": refused, "not_in_channel": refused, "msg_too_long": invalid,
		"ratelimited": overloaded, "service_unavailable": busy, "fatal_error": broken,
	} {
		check(t, want, post(200, fmt.Sprintf(`{"ok":false,"error":%q}`, code)))
	}
	check(t, waitSeven, post(429, ""))
	check(t, broken, post(502, ""))

	assert.Contains(t, classified(t, post(200, `{"ok":false,"error":"missing_scope","needed":"chat:write"}`)).Details(), "needed: chat:write")
	assert.Contains(t, classified(t, post(200, `{"ok":false,"error":"invalid_blocks","response_metadata":{"messages":["no text at /blocks/0"]}}`)).Details(),
		"no text at /blocks/0")
}

// Whatever the token endpoint says, the call's own request was never sent.
func TestOAuth(t *testing.T) {
	for _, tt := range []struct {
		status     int
		body, want string
	}{
		{400, `{"error":"invalid_grant","error_description":"Token not found"}`, refused},
		{400, `{"error":"invalid_request"}`, refused},
		{200, `{"error":"bad_refresh_token"}`, refused},
		{401, ``, refused},
		{429, ``, overloaded},
		{502, ``, busy},
	} {
		s := serve(t, tt.status, http.Header{"Content-Type": {"application/json"}}, tt.body)
		config := oauth2.Config{Endpoint: oauth2.Endpoint{TokenURL: s.URL}}
		client := config.Client(context.WithValue(t.Context(), oauth2.HTTPClient, s.Client()), &oauth2.Token{RefreshToken: key})
		_, err := client.Post(s.URL, "", nil) //nolint:bodyclose // there is no reply
		check(t, tt.want, err)
	}
}
