package classify_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/internal/testenv"
)

var (
	errDial  = &net.OpError{Op: "dial", Net: "tcp", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	errReset = &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", syscall.ECONNRESET)}
)

type apiError struct {
	StatusCode int
	Body       string
}

func (*apiError) Error() string { return "the API said no" }

func TestError(t *testing.T) {
	dir := t.TempDir()
	sh := testenv.Program(t, "sh")
	plain := filepath.Join(dir, "plain")
	require.NoError(t, os.WriteFile(plain, nil, 0o600))
	_, noFile := os.Open(filepath.Join(dir, "connection refused"))
	_, failed := exec.Command(sh, "-c", "echo 'tool: a.txt: Permission denied' >&2; exit 1").Output()
	_, _, notImage := image.Decode(strings.NewReader("plain text"))
	_, badURL := url.Parse("http://a b/") //nolint:staticcheck // wants the error
	limited := toolerr.Standard(toolerr.RateLimit)

	for name, tt := range map[string]struct {
		err  error
		want string
	}{
		"cancelled":       {fmt.Errorf("load: %w", context.Canceled), "aborted unknown"},
		"deadline":        {context.DeadlineExceeded, timedOut},
		"no file":         {noFile, "not_found"},
		"no access":       {&fs.PathError{Op: "open", Path: "not found", Err: syscall.EACCES}, "permission_denied"},
		"no rows":         {fmt.Errorf("user 7: %w", sql.ErrNoRows), "not_found"},
		"not on PATH":     {exec.Command("no-such-program-here").Run(), "config"},
		"no such path":    {exec.Command(filepath.Join(dir, "gone")).Run(), "config"},
		"not executable":  {exec.Command(plain).Run(), "permission_denied"},
		"exit":            {failed, "permission_denied"},
		"killed":          {exec.Command(sh, "-c", "kill -KILL $$").Run(), "script_error unknown"},
		"terminated":      {exec.Command(sh, "-c", "kill -TERM $$").Run(), "aborted unknown"},
		"JSON syntax":     {json.Unmarshal([]byte("<html>"), new(int)), "response unknown"},
		"JSON type":       {json.Unmarshal([]byte(`"x"`), new(int)), "response unknown"},
		"cut short":       {io.ErrUnexpectedEOF, dropped},
		"not an image":    {notImage, "image"},
		"bad URL":         {badURL, invalid},
		"status field":    {&apiError{403, `{"message":"Rate limit exceeded"}`}, throttled},
		"no status":       {&apiError{}, "unknown"},
		"odd transport":   {&url.Error{Op: "Post", URL: "http://a.test", Err: errors.New("odd")}, "unknown unknown"},
		"dial cancelled":  {&net.OpError{Op: "dial", Net: "tcp", Err: context.Canceled}, "aborted"},
		"route lost late": {&net.OpError{Op: "read", Net: "tcp", Err: syscall.EHOSTUNREACH}, dropped},

		"joined refusals":       {errors.Join(errDial, errDial), refused},
		"joined with a reset":   {errors.Join(errDial, errReset), dropped},
		"joined with a mystery": {errors.Join(errors.New("step 1 failed"), errDial), dropped},
		"joined deep":           {fmt.Errorf("a: %w", errors.Join(errDial, fmt.Errorf("b: %w", context.DeadlineExceeded))), dropped},
		"reset in the wrapper":  {fmt.Errorf("%s; then %w", errReset.Error(), errDial), dropped},
		"own error and a reset": {errors.Join(errReset, limited), "rate-limit temporary unknown"},
		"joined waits":          {errors.Join(limited.WithRetryAfter(time.Second), limited.WithRetryAfter(time.Minute)), throttled + " 1m0s"},
		"own error and a note":  {errors.Join(errors.New("note"), limited), throttled},
		"own error in a dial":   {&net.OpError{Op: "dial", Err: toolerr.Standard(toolerr.Auth)}, "auth"},
		"outermost own error":   {fmt.Errorf("a: %w", toolerr.Wrap(limited, toolerr.Config, "b")), "config"},
	} {
		t.Run(name, func(t *testing.T) {
			got := classify.Error(tt.err)
			assert.Equal(t, tt.want, verdict(t, got))
			assert.Equal(t, tt.err, errors.Unwrap(got))
		})
	}
}

func TestErrorAsText(t *testing.T) {
	for text, want := range map[string]string{
		"sync: context canceled": "aborted unknown",
		`Get "http://a.test": dial tcp 127.0.0.1:1: connect: connection refused`:      refused,
		"dial tcp 127.0.0.1:1: i/o timeout":                                           "timeout temporary",
		"read tcp 127.0.0.1:2->127.0.0.1:1: i/o timeout":                              timedOut,
		"dial tcp: lookup a.test: no such host":                                       "network",
		"dial unix /run/a.sock: connect: no such file or directory":                   "app_unavailable",
		"stream error: stream ID 3; REFUSED_STREAM":                                   refused,
		"http2: server sent GOAWAY and closed the connection":                         dropped,
		"rpc error: code = NotFound desc = no user 7":                                 "not_found",
		"chat: unexpected status code: 429: try again in 2s":                          throttled + " 2s",
		"#1: write: broken pipe\n#2: dial tcp 127.0.0.1:1: connect: no route to host": dropped,
		"status 429, then read: connection reset by peer":                             dropped,
		"convert: signal: killed":                                                     "script_error unknown",
		"read reply: gzip: invalid header":                                            "response unknown",
		"XML syntax error on line 3: unexpected end element":                          "response unknown",
		"load: open /srv/a.txt: no such file or directory":                            "not_found",
		"open notes.txt: permission denied":                                           "permission_denied",

		"no song called connection refused":                 "unknown",
		`no task "dial tcp 1: connect: connection refused"`: "unknown",
		`no task "rpc error: code = NotFound desc = x"`:     "unknown",
		"room 503 is taken":                                 "unknown",
		"the query returned 500 rows":                       "unknown",
		"exit status 429":                                   "unknown",
	} {
		assert.Equal(t, want, verdict(t, classify.Error(errors.New(text))), text)
	}
}

func TestErrorKeepsWhatItCan(t *testing.T) {
	require.NoError(t, classify.Error(nil))

	own := toolerr.NewNotFound("Task", "a1")
	assert.Same(t, own, classify.Error(own))
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = classify.Error(own) }))

	got := classify.Error(fmt.Errorf("%w: %w", fs.ErrClosed, own))
	assert.Equal(t, own.Error(), got.Error())
	assert.ErrorIs(t, got, own)
	assert.ErrorIs(t, got, fs.ErrClosed)

	e, _ := toolerr.As(classify.Error(errors.New("no city at postgres://app:plainly-fake@db/x")))
	assert.Contains(t, e.Message(), "no city at")
	assert.NotContains(t, e.Error(), "plainly-fake")
}

type panicsInError struct{}

func (panicsInError) Error() string { panic("private") }

type panicsInUnwrap struct{}

func (panicsInUnwrap) Error() string { return "x" }
func (panicsInUnwrap) Unwrap() error { panic("private") }

type loop struct{}

func (loop) Error() string   { return "x" }
func (l loop) Unwrap() error { return l }

func TestFaultyErrors(t *testing.T) {
	for name, err := range map[string]error{
		"nil ToolError":         (*toolerr.ToolError)(nil),
		"nil pointer":           (*url.Error)(nil),
		"wrapped nil ToolError": fmt.Errorf("a: %w", (*toolerr.ToolError)(nil)),
		"joined nil pointer":    errors.Join(io.EOF, (*url.Error)(nil)),
		"Error panics":          panicsInError{},
		"Unwrap panics":         fmt.Errorf("a: %w", panicsInUnwrap{}),
	} {
		t.Run(name, func(t *testing.T) {
			got := classify.Error(err)
			assert.Equal(t, "unexpected unknown", verdict(t, got))
			assert.NotContains(t, got.Error(), "private")
			assert.True(t, errors.Is(got, err))
			assert.False(t, errors.Is(got, fs.ErrExist))
			assert.False(t, errors.As(got, new(*fs.PathError)))
		})
	}
	assert.Equal(t, "unexpected unknown", verdict(t, classify.Error(loop{})))
}

func TestHideUnknown(t *testing.T) {
	private := errors.New("row for Ada is odd")
	for _, err := range []error{private, classify.Error(private), fmt.Errorf("a: %w", classify.Error(private))} {
		got := classify.HideUnknown(err)
		require.NotNil(t, got)
		assert.Equal(t, toolerr.Standard(toolerr.Unknown).Error(), got.Error())
		assert.ErrorIs(t, got, private)
	}
	for _, err := range []error{
		nil, errDial, toolerr.New(toolerr.Unknown, "mine"), toolerr.Wrap(classify.Error(private), toolerr.Unknown, "mine"),
	} {
		assert.Nil(t, classify.HideUnknown(err))
	}
}

func TestTheWordsAroundAToolErrorReachTheModel(t *testing.T) {
	own := classify.HTTP(400, nil, []byte("no such channel"))
	err := fmt.Errorf("step 2: %w", fmt.Errorf("order 42 was created, but /mail?api_key=hunter2hunter2 failed: %w (gave up)", own))

	e, _ := toolerr.As(classify.Error(err))
	assert.Equal(t, own.Message(), e.Message())
	assert.Equal(t, "step 2: order 42 was created, but /mail?api_key=[REDACTED] failed: … (gave up)\n"+own.Details(), e.Details())
	assert.ErrorIs(t, e, own)

	hidden := classify.HideUnknown(err)
	require.NotNil(t, hidden)
	assert.Equal(t, own.Error(), hidden.Error())
	assert.ErrorIs(t, hidden, err)
}

func TestAnEarlierStepMakesTheOutcomeUnknown(t *testing.T) {
	for words, done := range map[string]bool{
		"order 42 was created, but the mail failed":             true,
		"saved the draft but could not publish it":              true,
		"the order was not created, but the cart is ok":         false,
		`cannot label "created but never used"`:                 false,
		"created_at must be a date but is not":                  false,
		"order\u00a0was\u00a0saved\u00a0but\u00a0not\u00a0paid": true,
		"order was saved, but":                                  true,
		"order was saved but got no receipt":                    true,
		"updated_after is set but updated_before is not":        false,
		"createdAt is set but id is not":                        false,
		"completed takes a boolean but got a string":            false,
		"send the mail": false,
	} {
		for _, cause := range []error{errDial, fs.ErrNotExist, toolerr.Standard(toolerr.Auth), errors.New("to is required")} {
			for _, err := range []error{fmt.Errorf("%s: %w", words, cause), errors.New(words + ": " + cause.Error())} {
				e, _ := toolerr.As(classify.Error(err))
				assert.Equal(t, done, e.OutcomeUnknown(), err)
			}
		}
	}
}

func TestWordsAroundAParsersErrorSayWhatItRead(t *testing.T) {
	_, notNumber := strconv.Atoi("x")
	notJSON := json.Unmarshal([]byte("<html>"), new(any))
	for _, tt := range []struct {
		words string
		cause error
		want  string
	}{
		{"limit", notNumber, invalid},
		{"failed to parse response", notNumber, "response unknown"},
		{`sql: Scan error on column index 0, name "id"`, notNumber, "response unknown"},
		{"decode", notJSON, "response unknown"},
		{"decode the body of HTTP 502", notJSON, broken},
		{"decode the body of HTTP 502", notNumber, broken},
		{"decode the body of HTTP 429", notJSON, throttled + " unknown"},
		{"invalid start value", notNumber, invalid},
	} {
		err := classify.Error(fmt.Errorf("%s: %w", tt.words, tt.cause))
		assert.Equal(t, tt.want, verdict(t, err), tt.words)
		assert.ErrorIs(t, err, tt.cause)
	}

	quoting := fmt.Errorf("decode: %w (body: Created the ticket about 503 Service Unavailable)", notJSON)
	assert.Equal(t, "response unknown", verdict(t, classify.Error(quoting)))
	assert.True(t, fromText(quoting.Error()).OutcomeUnknown())
}
