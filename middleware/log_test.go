package middleware_test

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	toolerr "github.com/toolpipe/toolpipe/errors"
	mw "github.com/toolpipe/toolpipe/middleware"
)

func TestLog(t *testing.T) {
	type fields = map[string]any
	leak := toolerr.Wrap(errors.New("GET /?api_key=hunter2hunter2\nforged line"), toolerr.Auth, "no")
	for name, tt := range map[string]struct {
		options []mw.LogOption
		inner   mw.Middleware
		handler mw.Handler
		want    fields
		shows   string
	}{
		"success":   {nil, mw.Default(), takes(time.Second), fields{"level": "INFO", "tool": "read", "duration": 1e9, "attempts": 1.0}, ""},
		"retried":   {nil, mw.Default(), fails(errDown, errDown).handle, fields{"level": "INFO", "attempts": 3.0}, ""},
		"failure":   {nil, mw.Default(), returns(nil, leak), fields{"level": "WARN", "category": "auth", "code": "AUTH_ERROR"}, `"cause":"GET /?api_key=`},
		"raw error": {nil, mw.Chain(), returns(nil, leak.Unwrap()), fields{"category": "unknown"}, "forged line"},
		"hang":      {nil, mw.Default(), takes(time.Hour), fields{"category": "timeout"}, ""},
		"panic":     {nil, mw.Chain(), panics, fields{"level": "ERROR", "category": "unexpected"}, ""},
		"arguments": {[]mw.LogOption{mw.LogArgs()}, mw.Default(), takes(0), fields{"level": "INFO"}, "Lisbon"},
	} {
		bubble(t, name, func(t *testing.T) {
			out := &logBuffer{}
			log := mw.Log(append(tt.options, mw.LogTo(slog.New(slog.NewJSONHandler(out, nil))))...)
			_, _ = mw.Chain(mw.Recover(), log, tt.inner)(tt.handler)(t.Context(), withArgs(read, "s", `{"city":"Lisbon","password":"hunter2"}`))

			var record fields
			require.NoError(t, json.Unmarshal([]byte(out.String()), &record), "exactly one record")
			assert.Subset(t, record, tt.want)
			assert.Contains(t, out.String(), tt.shows)
			assert.NotContains(t, out.String(), "hunter2")
			assert.Equal(t, len(tt.options) > 0, record["args"] != nil)
		})
	}
}

type sdkError struct {
	StatusCode int
	Request    *http.Request
	Response   *http.Response
}

func (e *sdkError) Error() string { return "nobody here goes by " + e.Request.Header.Get("X-Api-Key") }

func TestLogHidesTheRequestsOwnCredentials(t *testing.T) {
	req := &http.Request{URL: &url.URL{}, Header: http.Header{"X-Api-Key": {"plainlyfakevalue"}}}
	cause := &sdkError{401, req, &http.Response{StatusCode: http.StatusUnauthorized, Request: req}}
	for _, err := range []error{cause, toolerr.Wrap(cause, toolerr.Auth, "no")} {
		out := captureLog(t)
		_, _ = mw.Chain(mw.Log(), mw.Default())(returns(nil, err))(t.Context(), read)
		assert.Contains(t, out.String(), `"cause":"nobody here goes by`)
		assert.NotContains(t, out.String(), "plainlyfakevalue")
	}
}

func TestLogRedactsAMadeUpToolNameEachTime(t *testing.T) {
	out := &logBuffer{}
	h := mw.Log(mw.LogTo(slog.New(slog.NewTextHandler(out, nil))))(returns("ok", nil))
	for _, tool := range []string{"read", "password=hunter2", "read", "password=hunter2"} {
		_, _ = h(t.Context(), mw.Call{Tool: tool})
	}
	assert.Equal(t, 2, strings.Count(out.String(), "tool=read "))
	assert.NotContains(t, out.String(), "hunter2")
}
