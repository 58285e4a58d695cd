package middleware_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/errors/redact"
	mw "github.com/toolpipe/toolpipe/middleware"
)

// service answers as the request's query says: ?status=429&wait=7&body=… Status 0 hangs up.
func service(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	status, _ := strconv.Atoi(q.Get("status"))
	if status == 0 {
		panic(http.ErrAbortHandler)
	}
	if q.Has("wait") {
		w.Header().Set("Retry-After", q.Get("wait"))
	}
	w.Header().Set("Location", "/?status=429")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, q.Get("body"))
}

// api is a tool's client of that service.
type api struct {
	*http.Client
	url string
}

func newAPI(t *testing.T) api {
	s := httptest.NewServer(http.HandlerFunc(service))
	t.Cleanup(s.Close)
	return api{&http.Client{Transport: mw.Transport(s.Client().Transport)}, s.URL}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// fakeAPI needs no socket, and so runs on a fake clock. It takes ?takes= to answer.
var fakeAPI = api{&http.Client{Transport: mw.Transport(roundTripFunc(func(req *http.Request) (*http.Response, error) {
	if takes, err := time.ParseDuration(req.URL.Query().Get("takes")); err == nil {
		select {
		case <-time.After(takes):
		case <-req.Context().Done():
			return nil, context.Cause(req.Context())
		}
	}
	w := httptest.NewRecorder()
	service(w, req)
	return w.Result(), nil
}))}, "http://127.0.0.1"}

// send makes the requests, each "METHOD /path?query body", and throws the replies away.
func (a api) send(ctx context.Context, requests ...string) {
	for _, request := range requests {
		method, rest, _ := strings.Cut(request, " ")
		target, body, _ := strings.Cut(rest, " ")
		req, _ := http.NewRequestWithContext(ctx, method, a.url+target, strings.NewReader(body))
		if resp, err := a.Do(req); err == nil {
			resp.Body.Close()
		}
	}
}

func (a api) failing(err error, requests ...string) mw.Handler {
	return func(ctx context.Context, _ mw.Call) (any, error) {
		a.send(ctx, requests...)
		return nil, err
	}
}

// met sums a failure up as its category, its wait and an unknown outcome.
func met(t *testing.T, err error) string {
	t.Helper()
	e, ok := toolerr.As(err)
	require.True(t, ok, "%v", err)
	sum := e.Category().String()
	if e.RetryAfter() > 0 {
		sum += " " + e.RetryAfter().String()
	}
	if e.OutcomeUnknown() {
		sum += " may have written"
	}
	return sum
}

var errVague = errors.New("that went badly")

func TestTransportExplainsAFailure(t *testing.T) {
	a := newAPI(t)
	limited := "GET /?status=429&wait=70"
	for name, tt := range map[string]struct {
		handler mw.Handler
		want    string
	}{
		"the status and wait":       {a.failing(errVague, limited), "rate-limit 1m10s"},
		"an unread body":            {a.failing(errVague, "GET /?status=403&body=rate+limit+exceeded"), "rate-limit"},
		"no reply":                  {a.failing(errVague, "GET /?status=0"), "network"},
		"the last failure":          {a.failing(errVague, limited, "GET /?status=401"), "auth"},
		"a later success":           {a.failing(errVague, limited, "GET /?status=200"), "unknown"},
		"over phrases":              {a.failing(errors.New("user not found"), "GET /?status=401"), "auth"},
		"over a failure to decode":  {a.failing(fmt.Errorf("decode: %w", io.EOF), limited), "rate-limit 1m10s"},
		"a wait that only the text": {a.failing(errors.New("rate limited, retry in 80s"), "GET /?status=429"), "rate-limit 1m20s"},
		"a probe":                   {a.failing(errVague, "GET /?status=404"), "not_found"},
		"a probe yields":            {a.failing(errors.New("title is required"), "GET /?status=404"), "validation_error"},
		"a conflict yields":         {a.failing(errors.New("user not found"), "GET /?status=409"), "not_found"},
		"under the author's error":  {a.failing(errMissing, limited), "not_found"},
		"which gains the wait":      {a.failing(errThrottled, limited), "rate-limit 1m10s"},
		"under a sentinel":          {a.failing(fs.ErrPermission, limited), "permission_denied"},
		"under a code":              {a.failing(errors.New("ERROR: no (SQLSTATE 23505)"), limited), "validation_error"},
		"a token is refused":        {a.failing(errVague, "POST /oauth/token?status=400"), "auth"},
	} {
		_, err := mw.Categorize()(tt.handler)(t.Context(), read)
		assert.Equal(t, tt.want, met(t, err), name)
	}
}

func TestTransportKeepsTheAuthorsWords(t *testing.T) {
	a := newAPI(t)
	handler := a.failing(errVague, "GET /?status=429&wait=70&body=easy&token=plainlyfakeword")
	_, err := mw.Default()(handler)(t.Context(), read)
	assert.EqualError(t, err, "that went badly\nHTTP 429: easy\nWait 70 s, then call again.")
	assert.ErrorIs(t, err, errVague)

	for _, hiding := range []mw.Middleware{
		mw.Chain(mw.Default(), mw.Categorize(classify.HideUnknown)), mw.Chain(mw.Categorize(classify.HideUnknown), mw.Default()),
	} {
		_, err = hiding(handler)(t.Context(), read)
		assert.EqualError(t, err, "The service is throttling requests.\nWait 70 s, then call again.")
	}

	_, err = mw.Categorize(func(error) *toolerr.ToolError { return errMissing })(handler)(t.Context(), read)
	assert.Equal(t, "not_found", met(t, err))
	assert.Contains(t, redact.Carried(err), "plainlyfakeword")

	v, err := mw.Default()(func(ctx context.Context, _ mw.Call) (any, error) {
		a.send(ctx, "POST /?status=500")
		return "fine", nil
	})(t.Context(), write)
	require.NoError(t, err)
	assert.Equal(t, "fine", v)
}

func TestTransportKnowsWhenAWriteMayHaveHappened(t *testing.T) {
	a := newAPI(t)
	const posted, limited, wrote = "POST /?status=200", "GET /?status=429", " may have written"
	slackSays, notResolved := errors.New("post: ratelimited"), errors.New("Could not resolve to a Repository with the name 'a/b'")
	for name, tt := range map[string]struct {
		handler mw.Handler
		want    string
	}{
		"refused":             {a.failing(errVague, "POST /?status=429"), "rate-limit"},
		"refused twice":       {a.failing(errVague, "PUT /?status=409", "PUT /?status=503"), "http"},
		"only reads":          {a.failing(errVague, "GET /?status=200", "HEAD /?status=200", "OPTIONS /?status=200", limited), "rate-limit"},
		"succeeded":           {a.failing(errVague, "DELETE /?status=204", limited), "rate-limit" + wrote},
		"redirected":          {a.failing(errVague, "POST /?status=303"), "rate-limit" + wrote},
		"a 502":               {a.failing(errVague, "POST /?status=502"), "http" + wrote},
		"a 502, then refused": {a.failing(errVague, "POST /?status=502", "POST /?status=429"), "rate-limit" + wrote},
		"no reply":            {a.failing(errMissing, "PATCH /?status=0", "GET /?status=200"), "not_found" + wrote},
		"the author's error":  {a.failing(errThrottled, posted), "rate-limit" + wrote},
		"a later step":        {a.failing(errors.New("template not found"), posted), "not_found" + wrote},

		"a token by its path": {a.failing(errVague, "POST /oauth2/v1/token?status=200", limited), "rate-limit"},
		"a token by its form": {a.failing(errVague, posted+" grant_type=refresh_token", limited), "rate-limit"},
		"a token by its JSON": {a.failing(errVague, posted+` {"grant_type":"client_credentials"}`, limited), "rate-limit"},
		"talk of a token":     {a.failing(errVague, posted+` {"text":"a&grant_type=password&b"}`, limited), "rate-limit" + wrote},
		"a user's new token":  {a.failing(errVague, "POST /users/1/token?status=200", limited), "rate-limit" + wrote},

		"Slack refuses":        {a.failing(slackSays, posted+"&wait=70"), "rate-limit 1m10s"},
		"Slack refuses a step": {a.failing(slackSays, posted, posted), "rate-limit" + wrote},
		"Slack refuses a read": {a.failing(slackSays, posted, "GET /?status=200"), "rate-limit" + wrote},
		"Slack fails part way": {a.failing(errors.New("post: fatal_error"), posted), "http" + wrote},
		"Slack's usual code":   {a.failing(errors.New("channel_not_found"), posted), "not_found"},
		"Slack's rare code":    {a.failing(errors.New("bookmark_not_found"), "POST /api/bookmarks.edit?status=200"), "not_found"},
		"a later step's code":  {a.failing(errors.New("customer_not_found"), "POST /orders?status=200"), "not_found" + wrote},
		"a code after a PUT":   {a.failing(slackSays, "PUT /?status=200"), "rate-limit" + wrote},
		"GraphQL, then a path": {a.failing(errors.New("open a.txt: no such file or directory"), "POST /graphql?status=200"), "not_found" + wrote},
		"an inner read's POST": {tool(mw.Default(), "find", mw.ReadOnly, a.failing(errMissing, "POST /?status=201")), "not_found"},
		"GraphQL refuses":      {a.failing(notResolved, "POST /graphql?status=200"), "not_found"},
		"GraphQL by its body":  {a.failing(notResolved, posted+` {"query":"mutation { a }"}`), "not_found"},
		"GraphQL, then a file": {a.failing(fs.ErrNotExist, "POST /graphql?status=200"), "not_found" + wrote},
		"GraphQL says little":  {a.failing(errVague, "POST /graphql?status=200"), "unknown" + wrote},
		"the 200 as an error":  {a.failing(classify.HTTP(200, nil, []byte(`{"error":"Folder not found"}`)), posted), "not_found"},
	} {
		_, err := mw.Default()(tt.handler)(t.Context(), write)
		assert.Equal(t, tt.want, met(t, err), name)
	}
}

func TestAnIdempotentCallTellsOfAPossibleWrite(t *testing.T) {
	a := newAPI(t)
	lostThenMissing := func(ctx context.Context, _ mw.Call) (any, error) {
		a.send(ctx, []string{"DELETE /?status=502", "DELETE /?status=404"}[mw.Attempt(ctx)-1])
		return nil, errVague
	}
	cancelledInAWait := func(ctx context.Context, call mw.Call) (any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		return mw.Retry(mw.RetryHook(func(context.Context, mw.RetryEvent) { cancel() }))(always(errReset).handle)(ctx, call)
	}
	for name, tt := range map[string]struct {
		call     mw.Call
		handler  mw.Handler
		warnings int
	}{
		"a later step is refused":   {idempotent, a.failing(errVague, "PUT /?status=200", "PUT /?status=400"), 1},
		"it panics":                 {idempotent, func(context.Context, mw.Call) (any, error) { panic("boom") }, 1},
		"an earlier attempt":        {idempotent, lostThenMissing, 1},
		"its fallback may have":     {idempotent, mw.Fallback(always(errReset).handle, toolerr.NotFound)(always(errMissing).handle), 1},
		"a write called it":         {write, tool(mw.Default(), "set", mw.Idempotent, a.failing(errVague, "PUT /?status=200")), 1},
		"it is cancelled in a wait": {idempotent, cancelledInAWait, 1},
		"its only step is":          {idempotent, a.failing(errVague, "PUT /?status=400"), 0},
		"a read":                    {read, a.failing(errVague, "POST /?status=200", "POST /?status=400"), 0},
	} {
		_, err := mw.Chain(mw.Categorize(), mw.Default())(tt.handler)(t.Context(), tt.call)
		assert.Equal(t, tt.warnings, strings.Count(err.Error(), " may have "), "%s: %v", name, err)
		assert.Equal(t, tt.call.Effect == mw.MayWrite, strings.Contains(met(t, err), "may have written"), "%s: only a write needs a check", name)
	}
}

func TestAConflictSaysThatTheItemExists(t *testing.T) {
	conflict := replying(409, io.NopCloser(strings.NewReader("The folder already exists")))
	_, err := mw.Default()(func(ctx context.Context, _ mw.Call) (any, error) {
		bodyOf(ctx, conflict).Close()
		return nil, errors.New("create folder: invalid request")
	})(t.Context(), read)
	assert.ErrorContains(t, err, "If the existing one is what was wanted")
}

func TestTransportExplainsAFailureInAnyForm(t *testing.T) {
	for name, h := range map[string]mw.Handler{
		"marked NoRetry": fakeAPI.failing(mw.NoRetry(errVague), "GET /?status=429&wait=70"),
		"as a Result": func(ctx context.Context, call mw.Call) (any, error) {
			return toolerr.ResultOf(fakeAPI.failing(errVague, "GET /?status=429&wait=70")(ctx, call)), nil
		},
	} {
		assert.Equal(t, "rate-limit 1m10s", met(t, errOf(mw.Default()(h)(t.Context(), read))), name)
	}
}

func TestHideUnknownHidesAReplyThatDidNotDecode(t *testing.T) {
	h := fakeAPI.failing(json.Unmarshal([]byte("<"), new(int)), "GET /?status=403&body=private")
	hide := mw.Categorize(classify.HideUnknown)
	require.ErrorContains(t, errOf(mw.Default()(h)(t.Context(), read)), "private")
	for _, hiding := range []mw.Middleware{mw.Chain(mw.Default(), hide), mw.Chain(hide, mw.Default())} {
		assert.NotContains(t, failed(t, errOf(hiding(h)(t.Context(), read)), toolerr.Auth).Error(), "private")
	}
}

// net/http sends a write that has an idempotency key again, unasked, if a reused connection breaks.
func TestTransportSeesAWriteThatWasSentTwice(t *testing.T) {
	for want, drops := range map[string]int32{"rate-limit": 0, "rate-limit may have written": 1} {
		var posts atomic.Int32
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && posts.Add(1) <= drops {
				panic(http.ErrAbortHandler)
			}
			service(w, r)
		}))
		t.Cleanup(s.Close)
		a := api{&http.Client{Transport: mw.Transport(s.Client().Transport)}, s.URL}
		_, err := mw.Default()(func(ctx context.Context, _ mw.Call) (any, error) {
			a.send(ctx, "GET /?status=200")
			req, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/?status=429", strings.NewReader("{}"))
			req.Header.Set("Idempotency-Key", "1")
			if resp, err := a.Do(req); assert.NoError(t, err) {
				assert.Same(t, req, resp.Request)
				resp.Body.Close()
			}
			return nil, errVague
		})(t.Context(), write)
		assert.Equal(t, want, met(t, err))
		assert.Equal(t, drops+1, posts.Load())
	}
}

func TestTransportUnderRetry(t *testing.T) {
	count := func(m mw.Middleware, call mw.Call, h mw.Handler) (runs int, err error) {
		_, err = mw.Wrap(m, call.Tool, call.Effect, func(ctx context.Context, _ int) (any, error) {
			runs++
			return h(ctx, call)
		})(context.Background(), 0)
		return runs, err
	}
	byHand := mw.Chain(mw.Default(), mw.Retry())
	bubble(t, "a write is repeated only while it is refused", func(t *testing.T) {
		for _, tt := range []struct {
			handler mw.Handler
			runs    int
			want    string
		}{
			{fakeAPI.failing(errVague, "POST /?status=429"), 3, "rate-limit"},
			{fakeAPI.failing(errors.New("ratelimited"), "POST /?status=200"), 3, "rate-limit"},
			{fakeAPI.failing(errVague, "POST /?status=303"), 1, "rate-limit may have written"},
			{fakeAPI.failing(errThrottled, "POST /?status=201", "GET /?status=429"), 1, "rate-limit may have written"},
			{fakeAPI.failing(mw.Refuse("BUSY", "Busy.", time.Second), "POST /?status=201"), 1, "rate-limit 1s may have written"},
		} {
			runs, err := count(byHand, write, tt.handler)
			assert.Equal(t, tt.want, met(t, err))
			assert.Equal(t, tt.runs, runs, tt.want)
		}
	})
	bubble(t, "a handler puts Retry around one step", func(t *testing.T) {
		runs := 0
		step := mw.Retry()(func(ctx context.Context, call mw.Call) (any, error) {
			runs++
			return fakeAPI.failing(errThrottled, "POST /?status=201")(ctx, call)
		})
		_, err := count(mw.Default(), write, func(ctx context.Context, _ mw.Call) (any, error) { return step(ctx, mw.Call{Tool: "step"}) })
		assert.Equal(t, "rate-limit may have written", met(t, err))
		assert.Equal(t, 1, runs)
	})
	bubble(t, "a client waits until the time is up", func(t *testing.T) {
		_, err := count(mw.Default(), read, func(ctx context.Context, call mw.Call) (any, error) {
			fakeAPI.send(ctx, "GET /?status=429&wait=90")
			return obeys(ctx, call)
		})
		assert.EqualError(t, err, "The call did not finish in time.\nIts last request had failed. The service is throttling requests.\nWait 90 s, then call again.")
	})
	bubble(t, "a read waits, and each attempt has its own evidence", func(t *testing.T) {
		start := time.Now()
		runs, err := count(mw.Default(), read, func(ctx context.Context, _ mw.Call) (any, error) {
			if mw.Attempt(ctx) == 1 {
				fakeAPI.send(ctx, "POST /?status=200", "GET /?status=503&wait=7&api_key=plainlyfakeword")
			}
			return nil, errors.New("plainlyfakeword went badly")
		})
		assert.Equal(t, 2, runs)
		assert.Equal(t, 7*time.Second, time.Since(start))
		assert.Equal(t, "[REDACTED] went badly", failed(t, err, toolerr.Unknown).Message())
	})
}

func TestTransportWithParallelRequests(t *testing.T) {
	together := func(err error, requests ...string) mw.Handler {
		return func(ctx context.Context, _ mw.Call) (any, error) {
			var wg sync.WaitGroup
			for i, request := range requests {
				wg.Go(func() {
					time.Sleep(time.Duration(i) * time.Millisecond)
					fakeAPI.send(ctx, request)
				})
			}
			wg.Wait()
			return nil, err
		}
	}
	for name, tt := range map[string]struct {
		handler mw.Handler
		want    string
	}{
		"a success that began before the failure": {together(errVague, "GET /?status=401&takes=1s", "GET /?status=200&takes=2s"), "auth"},
		"a probe beside a failure":                {together(errVague, "GET /?status=401&takes=1s", "GET /?status=404&takes=2s"), "auth"},
		"a refusal beside a write": {
			together(errors.New("channel_not_found"), "POST /?status=200&takes=2s", "GET /?status=200"), "not_found may have written",
		},
		"one is cancelled for the other": {func(ctx context.Context, _ mw.Call) (any, error) {
			group, cancel := context.WithCancelCause(ctx)
			var wg sync.WaitGroup
			wg.Go(func() { fakeAPI.send(group, "POST /?status=200&takes=5s") })
			fakeAPI.send(group, "GET /?status=401&takes=1s")
			cancel(errMissing)
			wg.Wait()
			return nil, errVague
		}, "auth may have written"},
		"a write is still under way": {func(ctx context.Context, _ mw.Call) (any, error) {
			go fakeAPI.send(ctx, "POST /?status=429&takes=5s")
			synctest.Wait()
			return nil, errMissing
		}, "not_found may have written"},
		"the client's own timeout": {
			api{&http.Client{Transport: fakeAPI.Transport, Timeout: time.Second}, fakeAPI.url}.failing(errVague, "POST /?status=200&takes=5s"),
			"timeout may have written",
		},
	} {
		bubble(t, name, func(t *testing.T) {
			_, err := mw.Default()(tt.handler)(t.Context(), write)
			assert.Equal(t, tt.want, met(t, err))
		})
	}
}

func TestTransportInANestedCall(t *testing.T) {
	a := newAPI(t)
	const secret = "&token=plainlyfakeword"
	for name, tt := range map[string]struct {
		effect mw.Effect
		inner  mw.Handler
		want   string
	}{
		"a write counts":       {mw.Idempotent, a.failing(nil, "PUT /?status=200"+secret), "unknown may have written"},
		"a search does not":    {mw.ReadOnly, a.failing(nil, "POST /?status=200"+secret), "unknown"},
		"nor does a refusal":   {mw.MayWrite, a.failing(errors.New("not_in_channel"), "POST /?status=200"+secret), "unknown"},
		"a failure is its own": {mw.ReadOnly, a.failing(errVague, "GET /?status=401"+secret), "unknown"},
	} {
		inner := mw.Wrap(mw.Default(), "inner", tt.effect, func(ctx context.Context, _ int) (any, error) { return tt.inner(ctx, mw.Call{}) })
		_, err := mw.Wrap(mw.Default(), "outer", mw.MayWrite, func(ctx context.Context, _ int) (any, error) {
			_, _ = inner(ctx, 0)
			return nil, errors.New("plainlyfakeword went badly")
		})(t.Context(), 0)
		assert.Equal(t, tt.want, met(t, err), name)
		assert.NotContains(t, err.Error(), "plainlyfakeword", name)
	}

	inner := mw.Wrap(mw.Default(), "inner", mw.ReadOnly, func(context.Context, int) (any, error) { return nil, errors.New("user_not_found") })
	_, err := mw.Default()(func(ctx context.Context, _ mw.Call) (any, error) {
		a.send(ctx, "POST /?status=200")
		return inner(ctx, 0)
	})(t.Context(), write)
	assert.Equal(t, "not_found may have written", met(t, err), "the inner refusal is not that of the outer request")
}

func TestTransportRedactsTheRequestsCredentials(t *testing.T) {
	const secret = "plainlyfakeword"
	a := newAPI(t)
	post := func(ctx context.Context, body string) *http.Request {
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, a.url+"/?status=200", bytes.NewBufferString(body))
		return req
	}
	signer := &http.Client{Transport: mw.Transport(roundTripFunc(func(req *http.Request) (*http.Response, error) {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+secret)
		return a.Transport.RoundTrip(req.WithContext(context.Background()))
	}))}
	for name, send := range map[string]func(context.Context) (*http.Response, error){
		"a header that is then changed": func(ctx context.Context) (*http.Response, error) {
			req := post(ctx, "Lisbon")
			req.Header.Set("X-Api-Key", secret)
			defer req.Header.Del("X-Api-Key")
			return a.Do(req)
		},
		"a cookie": func(ctx context.Context) (*http.Response, error) {
			req := post(ctx, "")
			req.Header.Set("Cookie", "city=Lisbon; id="+secret)
			return a.Do(req)
		},
		"basic auth": func(ctx context.Context) (*http.Response, error) {
			req := post(ctx, "")
			req.SetBasicAuth("Lisbon", secret)
			return a.Do(req)
		},
		"a URL": func(ctx context.Context) (*http.Response, error) {
			req := post(ctx, "")
			req.URL.User = url.UserPassword("Lisbon", secret)
			return a.Transport.RoundTrip(req)
		},
		"a form": func(ctx context.Context) (*http.Response, error) {
			return a.Do(post(ctx, "key=Lisbon&client_secret="+secret))
		},
		"JSON": func(ctx context.Context) (*http.Response, error) {
			return a.Do(post(ctx, `{"city":"Lisbon","api_key":"`+secret+`"}`))
		},
		"base adds it": func(ctx context.Context) (*http.Response, error) { return signer.Do(post(ctx, "")) },
	} {
		const words = "nobody knows " + secret + " in Lisbon"
		for _, fail := range []func() error{
			func() error { return errors.New(words) },
			func() error { return toolerr.Wrap(errors.New(words), toolerr.Auth, words) },
		} {
			var log bytes.Buffer
			_, err := mw.Chain(mw.Log(mw.LogArgs(), mw.LogTo(slog.New(slog.NewTextHandler(&log, nil)))), mw.Default())(func(ctx context.Context, _ mw.Call) (any, error) {
				if resp, err := send(ctx); assert.NoError(t, err) {
					resp.Body.Close()
				}
				a.send(ctx, "GET /?status=200")
				return nil, fail()
			})(t.Context(), withArgs(read, "", `{"as":"`+secret+`"}`))
			assert.ErrorContains(t, err, "nobody knows [REDACTED] in Lisbon", name)
			assert.Contains(t, log.String(), `cause="nobody knows [REDACTED] in Lisbon`, name)
			assert.NotContains(t, log.String(), secret, name)
		}
	}
}

// This needs no Transport.
func TestAWrapperAroundResponseIsRedacted(t *testing.T) {
	req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/?api_key=plainlyfakeword", nil)
	cause := classify.Response(&http.Response{StatusCode: http.StatusUnauthorized, Request: req})
	for _, err := range []error{toolerr.Wrap(cause, toolerr.Auth, "plainlyfakeword is wrong"), fmt.Errorf("plainlyfakeword is wrong: %w", cause)} {
		var log bytes.Buffer
		_, err = mw.Chain(mw.Log(mw.LogTo(slog.New(slog.NewTextHandler(&log, nil)))), mw.Default())(returns(nil, err))(t.Context(), read)
		assert.NotContains(t, err.Error()+log.String(), "plainlyfakeword")
		assert.Contains(t, log.String(), "[REDACTED] is wrong")
	}
}

func TestTransportBoundsWhatItKeeps(t *testing.T) {
	const requests = 20_000
	ok := &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}
	transport := mw.Transport(roundTripFunc(func(*http.Request) (*http.Response, error) { return ok, nil }))
	heap := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	signature := func(i int) string { return fmt.Sprintf("%dfake%s", i, strings.Repeat("x", 250)) }
	_, err := mw.Categorize()(func(ctx context.Context, _ mw.Call) (any, error) {
		before := heap()
		for i := range requests {
			req := (&http.Request{Header: http.Header{"X-Api-Key": {signature(i)}}}).WithContext(ctx)
			_, _ = transport.RoundTrip(req) //nolint:bodyclose // it has none
		}
		assert.Less(t, heap()-before, 2<<20)
		return nil, fmt.Errorf("from %s to %s", signature(0), signature(requests-1))
	})(t.Context(), read)
	assert.Equal(t, "from [REDACTED] to [REDACTED]", failed(t, err, toolerr.Unknown).Message())
}

// replying returns a client whose every reply has this status and body.
func replying(status int, body io.ReadCloser) http.RoundTripper {
	return mw.Transport(roundTripFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Body: body}, nil
	}))
}

func bodyOf(ctx context.Context, transport http.RoundTripper) io.ReadCloser {
	resp, _ := transport.RoundTrip((&http.Request{}).WithContext(ctx))
	return resp.Body
}

func TestTransportLeavesTheBodyToTheHandler(t *testing.T) {
	content := "Rate limit exceeded. " + strings.Repeat("0123456789 ", 20_000)
	run := func(h func(ctx context.Context)) error {
		_, err := mw.Categorize()(func(ctx context.Context, _ mw.Call) (any, error) {
			h(ctx)
			return nil, errVague
		})(context.Background(), read)
		return err
	}
	bubble(t, "byte for byte", func(t *testing.T) {
		err := run(func(ctx context.Context) {
			assert.NoError(t, iotest.TestReader(bodyOf(ctx, replying(403, io.NopCloser(strings.NewReader(content)))), []byte(content)))
		})
		assert.Equal(t, "rate-limit", met(t, err))
	})
	bubble(t, "even after the call", func(t *testing.T) {
		var body io.Reader
		source := io.MultiReader(strings.NewReader(content), iotest.ErrReader(errReset))
		assert.Equal(t, "rate-limit", met(t, run(func(ctx context.Context) { body = bodyOf(ctx, replying(403, io.NopCloser(source))) })))
		got, err := io.ReadAll(body)
		assert.Equal(t, content, string(got))
		assert.Equal(t, errReset, err)
	})
	bubble(t, "no more than 64 KiB, and only of a failure", func(t *testing.T) {
		for status, want := range map[int]int{500: 64 << 10, 200: 0} {
			source := strings.NewReader(content)
			_ = run(func(ctx context.Context) { bodyOf(ctx, replying(status, io.NopCloser(source))).Close() })
			assert.Equal(t, want, len(content)-source.Len())
		}
	})
	bubble(t, "a failure that stalls", func(t *testing.T) {
		r, w := io.Pipe()
		go func() { _, _ = io.WriteString(w, "Rate limit exceeded for half-a-sec") }()
		start := time.Now()
		err := run(func(ctx context.Context) {
			body := bodyOf(ctx, replying(403, r))
			defer body.Close()
			_, _ = io.ReadFull(body, make([]byte, 4))
			assert.Zero(t, time.Since(start))
		})
		assert.Equal(t, 100*time.Millisecond, time.Since(start))
		assert.Equal(t, "HTTP 403: Rate limit exceeded for", failed(t, err, toolerr.RateLimit).Details())
	})
	bubble(t, "outside a call", func(t *testing.T) {
		body := io.NopCloser(strings.NewReader(content))
		assert.Equal(t, body, bodyOf(t.Context(), replying(500, body)))
	})
}

// BenchmarkTransport makes one request in each call, the dearest case, to a base that does nothing.
func BenchmarkTransport(b *testing.B) {
	ok := &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Header: http.Header{"Content-Type": {"application/json"}}}
	base := roundTripFunc(func(*http.Request) (*http.Response, error) { return ok, nil })
	for _, size := range []int{0, 200, 2000, 100_000} {
		method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[size == 0]
		req, _ := http.NewRequestWithContext(b.Context(), method, "http://127.0.0.1/items?page=2", bytes.NewReader(make([]byte, size)))
		req.Header = http.Header{"Authorization": {"Bearer plainlyfakeword"}, "Accept": {"*/*"}, "User-Agent": {"tool"}, "X-Version": {"1"}}
		for name, transport := range []http.RoundTripper{base, mw.Transport(base)} {
			h := mw.Categorize()(func(ctx context.Context, _ mw.Call) (any, error) {
				return transport.RoundTrip(req.WithContext(ctx)) //nolint:bodyclose // it has none
			})
			b.Run(fmt.Sprintf("%s_%dB/%s", method, size, []string{"without", "with"}[name]), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, _ = h(b.Context(), read)
				}
			})
		}
	}
}

func ExampleTransport() {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "90")
		http.Error(w, "API rate limit exceeded", http.StatusForbidden)
	}))
	defer service.Close()
	client := &http.Client{Transport: mw.Transport(service.Client().Transport)}

	list := mw.Wrap(mw.Default(), "list_issues", mw.ReadOnly, func(ctx context.Context, repo string) (string, error) {
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, service.URL+"/"+repo, nil)
		resp, err := client.Do(req)
		if err != nil {
			return "", err
		}
		defer resp.Body.Close()
		return "", errors.New("could not list the issues")
	})
	_, err := list(context.Background(), "demo")
	fmt.Println(err)
	// Output:
	// could not list the issues
	// HTTP 403: API rate limit exceeded
	// Wait 90 s, then call again.
}
