package classify_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
)

func TestStatusAlone(t *testing.T) {
	for status, want := range map[int]string{
		0: "http", 200: "response unknown", 302: "http", 400: invalid, 401: "auth", 402: quota, 403: "auth", 404: "not_found",
		408: timedOut, 409: "http", 413: invalid, 423: "http temporary", 429: throttled, 499: "aborted unknown", 500: broken,
		501: "http", 502: broken, 503: "http temporary", 504: timedOut, 522: "timeout temporary", 529: throttled,
	} {
		assert.Equal(t, want, verdict(t, classify.HTTP(status, nil, nil)), status)
	}
}

var replies = []struct {
	status     int
	body, want string
}{
	{403, `{"message":"Bandwidth quota exhausted. It is restored in 2.01:00:30."}`, quota + " 49h0m30s"},
	{403, `{"error":"The key's quota is not enough for this job"}`, quota},
	{403, `{"error":"Total request limit exceeded"}`, quota},
	{403, `{"error":"The prompt was flagged by our checks. No credit was spent."}`, "http"},
	{400, `{"error":{"reason":"UNSAFE_PROMPT"}}`, "http"},
	{400, `{"error":"This model does not support streaming"}`, "config"},
	{400, `{"error":"The vision encoder is not loaded"}`, "config"},
	{400, `{"error":"GROUP_ADMIN_REQUIRED"}`, "auth"},
	{400, `{"error":"The shard is degraded"}`, "http temporary"},
	{422, `{"message":"No branch found by that name"}`, "not_found"},
	{500, `{"message":"blob unknown to registry"}`, "not_found unknown"},
	{403, `{"message":"The hourly rate limit was exceeded"}`, throttled},
	{403, `{"message":"<b>Too\u00a0many requests</b>"}`, throttled},
	{400, `{"__type":"a.b#TooManyRequestsException"}`, throttled},
	{503, `{"error":"Our servers are over capacity"}`, throttled},
	{500, `{"error":"Upstream was rate limited"}`, throttled + " unknown"},
	{429, `{"error":"Quota exceeded for 'writes per minute'"}`, throttled},
	{429, `{"error":"Usage limit reached","retry_after":90}`, throttled + " 1m30s"},
	{429, `{"error":"Usage limit reached"}`, quota},
	{429, `{"error":"You may make 80 calls / day"}`, quota},
	{429, `{"error":{"details":[{"quotaId":"CallsPerMinute"},{"quotaId":"CallsPerDay"}]}}`, quota},
	{429, `{"error":"Quota exceeded for tokens per minute, limit: 0"}`, quota},
	{429, `{"error":"Tokens per minute: Limit 500, Requested 900"}`, quota},
	{429, `{"error":"Tokens per minute: Limit 500, Used 450, Requested 90"}`, throttled},
	{400, `{"error":"Your credits are depleted"}`, quota},
	{429, `{"error":{"message":"账户余额不足"}}`, quota},
	{402, `{"error":{"type":"card_error","message":"Insufficient funds on the card"}}`, "http"},

	{400, `{"error":"The API key that you sent has expired"}`, "auth"},
	{400, `{"message":"This role is not authorized to read the vault"}`, "auth"},
	{403, `{"error":"Your input was flagged by moderation"}`, "http"},
	{403, `<html><title>Just a moment...</title></html>`, "http"},
	{400, `{"error":"This country is not supported"}`, "config"},
	{404, `{"error":"The model 'tiny-1' does not exist"}`, "config"},
	{400, `{"error":{"code":"ModelNotFound"}}`, "config"},
	{500, `{"error":"tiny-1 doesn’t support vision"}`, "config unknown"},
	{503, `{"error":"The model is still warming up"}`, "http temporary"},
	{503, `{"error":"The model is not available just now"}`, "http temporary"},
	{400, `{"error":"Couldn't decode the image"}`, "image"},
	{400, `{"error":"Unsupported media type: image/tiff"}`, "image"},
	{400, `{"error":"Could not download the image: too many requests"}`, "image"},
	{502, `{"error":"The prompt is too long"}`, invalid + " unknown"},
	{400, `{"error":"Folder not found"}`, "not_found"},
	{400, `<Error><Code>RequestTimeout</Code></Error>`, timedOut},
	{409, `{"message":"Another export is in progress"}`, "http temporary"},
	{503, `upstream connect error: connection timeout`, broken},
	{500, `{"error":{"message":"Proxy: {'error': {'code': 401, 'message': 'no'}}"}}`, "auth unknown"},

	{200, `{"error":{"code":429,"message":"Busy"}}`, throttled},
	{200, `{"ok":false,"error":"token_revoked"}`, "auth"},
	{200, `{"errors":[{"message":"Odd"}]}`, "http"},
	{200, "data: {\"choices\":[]}\n\nevent: error\ndata: {\"error\":{\"type\":\"overloaded_error\"}}\n\n", throttled + " unknown"},

	// The user's data decides nothing.
	{400, `{"error":"The title \"rate limit exceeded\" is taken"}`, invalid},
	{400, `{"error":"The title 'wait 5 minutes' is taken"}`, invalid},
	{400, `{"error":"Cannot move docs/invalid-api-key there"}`, invalid},
	{422, `{"detail":[{"msg":"Too short","input":{"message":"quota exceeded"}}]}`, invalid},
	{400, `{"error":"Cannot save {\"title\":\"Out of credits\"}"}`, invalid},
	{404, `{"error":"No page named Rate limit exceeded"}`, "not_found"},
	{404, `{"error":"No such image"}`, "not_found"},
	{502, `<html><title>Bad gateway</title><p>The host may be overloaded</p></html>`, broken},
}

func TestReplies(t *testing.T) {
	for _, tt := range replies {
		assert.Equal(t, tt.want, verdict(t, classify.HTTP(tt.status, nil, []byte(tt.body))), tt.body)
	}
}

func header(lines string) http.Header {
	h := http.Header{"date": {"Sat, 01 Jan 2000 00:00:00 GMT"}} // Unix time 946684800
	for line := range strings.SplitSeq(lines, "\n") {
		name, value, _ := strings.Cut(line, ": ")
		h[name] = []string{value}
	}
	return h
}

func TestWaits(t *testing.T) {
	const later = "date: Sun, 09 Sep 2001 01:46:40 GMT\n" // Unix time 1e9
	for _, tt := range []struct{ header, body, want string }{
		{"RETRY-AFTER: 1.5", "", "1.5s"},
		{"Retry-After: Sat, 01 Jan 2000 00:01:00 GMT", "", "1m0s"},
		{"Retry-After: Sat, 1 Jan 2000 00:01:00 GMT", "", "1m0s"},
		{"Retry-After: 4, 4", "", "4s"},
		{"", "Retry after 250 msec", "250ms"},
		{"", "Try again in 5s, 2 days of trial left", "5s"},
		{"Retry-After: 2\nretry-after-ms: 1250", "", "1.25s"},
		{"Retry-After: 7", `{"retry_after":3,"message":"Try again in 1s"}`, "7s"},
		{"", `{"message":"Try again in 1s","details":[{"retryDelay":"3s"}]}`, "3s"},
		{"", `{"retry_after_ms":40}`, "40ms"},
		{"", "Try again in 1m2.0006s.", "1m2.001s"},
		{"", "Wait for 2 minutes and 5 seconds", "2m5s"},
		{"", "Too Many Requests: retry after 9", "9s"},
		{"", "Retry after 2000-01-01T00:00:30Z.", "30s"},
		{"", "You regain access on 2000-01-01 at 00:10 UTC.", "10m0s"},
		{later + "X-RateLimit-Remaining: 0\nX-RateLimit-Reset: 1000000042", "", "42s"},
		{later + "X-RateLimit-Reset: 1000000042500", "", "42.5s"},
		{"x-ratelimit-remaining-tokens: 0\nx-ratelimit-reset-tokens: 6s\nx-ratelimit-remaining-requests: 4\nx-ratelimit-reset-requests: 9m", "", "6s"},
		{"a-ratelimit-tokens-remaining: 0\na-ratelimit-tokens-reset: 2000-01-01T00:00:08Z", "", "8s"},
		{"X-RateLimit-Remaining: 0, 90\nX-RateLimit-Reset: 1, 50000", "", "1s"},
		{`RateLimit: "day";r=5;t=9000, "burst";r=0;t=12`, "", "12s"},

		{"X-RateLimit-Remaining: 3\nX-RateLimit-Reset: 30", "", ""},
		{"Retry-After: -5", "", ""},
		{"Retry-After: NaN", "", ""},
		{"Retry-After: 99999999999999999999999", "Try again in 99999999999999999999 days", ""},
		{"Retry-After: Fri, 31 Dec 1999 00:00:00 GMT", "", ""},
		{"", "Try again 3 times", ""},
		{"", "Retry after 3 attempts, or retry after 5pm", ""},
	} {
		got := classify.HTTP(429, header(tt.header), []byte(tt.body))
		assert.Equal(t, strings.TrimSpace(throttled+" "+tt.want), verdict(t, got), "%s %s", tt.header, tt.body)
	}
}

func TestWaitWithoutDateCountsFromNow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := http.Header{"Retry-After": {time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)}}
		assert.Equal(t, time.Minute, classify.HTTP(503, h, nil).RetryAfter())
	})
}

func TestAConflictWithAWaitWillPass(t *testing.T) {
	assert.Equal(t, "http temporary 5s", verdict(t, classify.HTTP(409, header("Retry-After: 5"), []byte("The key already exists"))))
}

func TestHeadersRefineTheStatus(t *testing.T) {
	for _, tt := range []struct {
		status       int
		header, want string
	}{
		{429, "Retry-After: 3601", quota + " 1h0m1s"},
		{503, "Retry-After: 7200", "http temporary 2h0m0s"},
		{401, "Retry-After: 5", "auth 5s"},
		{403, "X-RateLimit-Remaining: 0", throttled},
		{404, "X-RateLimit-Remaining: 0\nX-RateLimit-Reset: 30", "not_found"},
		{400, "x-amzn-errortype: ThrottlingException:http://a.test/", throttled},
		{409, "x-should-retry: true", "http temporary"},
		{500, "X-Should-Retry: false", "http unknown"},
		{429, "X-Should-Retry: false", quota},
		{402, "X-Should-Retry: true", quota},
	} {
		assert.Equal(t, tt.want, verdict(t, classify.HTTP(tt.status, header(tt.header), nil)), tt.header)
	}
}

func TestDetails(t *testing.T) {
	for body, want := range map[string]string{
		"":                  "Bad Request",
		"\x1f\x8b\x08\x00":  "Bad Request",
		"\ufeffno good\r\n": "no good",
		`{"odd":[1]}`:       `{"odd":[1]}`,
		`{"error":{"message":"no \"é\"","type":"t","code":"E_1"}}`:               `no "é" (E_1)`,
		`{"type":"https://a.test/e","title":"Bad","detail":"Too old"}`:           "Bad; Too old",
		`{"detail":[{"loc":["age"],"msg":"Not a number","input":"x"}]}`:          "Not a number (age)",
		`{"errors":{"due":["is in the past"]}}`:                                  `{"errors":{"due":["is in the past"]}}`,
		`{"message":"Failed","errors":{"due":["is in the past"]}}`:               "Failed (due: is in the past)",
		`{"error":{"message":"Relay","raw":"{\"message\":\"Inner\"}"}}`:          "Relay; Inner",
		`{"errors":[{"message":"Weak","field":"password","rejectedValue":"x"}]}`: "Weak (password)",
		`{"message":"boom\n    at f (/a.js:1:2)","code":"E_1"}`:                  "boom (a.js:1)\n(E_1)",
		`{"errors":["boom","    at f (/a.js:1:2)"]}`:                             "boom (a.js:1)",
		"<html><pre>a.Oops: boom\n\tat a.B.c(B.java:1)</pre></html>":             "a.Oops: boom (B.java:1)",
		"boom\n  File \"a.py\", line 1, in f\n    g({'error': 1})\nOSError: no":  "boom\nOSError: no (a.py:1)",
		"no" + strings.Repeat(" ", 3000) + "good":                                "no good",
		`{"error":{"message":"cut sho`:                                           "cut sho",
		`<Error><Code>Odd</Code><Message>A &amp; B</Message></Error>`:            "A & B (Odd)",
		"<HTML><TITLE>\n Oh  no</TITLE><script>var a</script></HTML>":            "Oh no",
		`{"message":"Relay: <html><title>Oh no</title><p>x</p></html>"}`:         "Relay:; Oh no",
	} {
		assert.Equal(t, "HTTP 400: "+want, classify.HTTP(400, nil, []byte(body)).Details())
	}
}

func TestGzipBody(t *testing.T) {
	var body bytes.Buffer
	z := gzip.NewWriter(&body)
	_, _ = io.WriteString(z, `{"error":"Out of credits. `+strings.Repeat("pad ", 1<<18))
	require.NoError(t, z.Close())
	assert.Equal(t, quota, verdict(t, classify.HTTP(429, nil, body.Bytes()[:body.Len()/2])))
	assert.Equal(t, quota, verdict(t, classify.HTTP(429, nil, body.Bytes()[:70])))
	assert.Equal(t, quota, verdict(t, classify.Response(&http.Response{StatusCode: http.StatusTooManyRequests, Body: io.NopCloser(&body)})))
}

type countingBody struct {
	io.Reader
	read   int
	closed bool
}

func (b *countingBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.read += n
	return n, err
}

func (b *countingBody) Close() error { b.closed = true; return nil }

func TestResponseBody(t *testing.T) {
	body := &countingBody{Reader: strings.NewReader(`{"error":"Out of credits. ` + strings.Repeat("pad ", 1<<18))}
	require.NoError(t, classify.Response(&http.Response{StatusCode: http.StatusNoContent, Body: body}))
	assert.Equal(t, &countingBody{Reader: body.Reader}, body)

	assert.Equal(t, quota, verdict(t, classify.Response(&http.Response{StatusCode: http.StatusForbidden, Body: body})))
	assert.Equal(t, 64<<10, body.read)
	assert.True(t, body.closed)

	cut := io.MultiReader(strings.NewReader("no use for half-a-sec"), iotest.ErrReader(errors.New("reset")))
	e, _ := toolerr.As(classify.Response(&http.Response{StatusCode: http.StatusBadGateway, Body: io.NopCloser(cut)}))
	assert.Equal(t, "HTTP 502: no use for", e.Details())

	assert.Equal(t, "not_found", verdict(t, classify.Response(&http.Response{StatusCode: http.StatusNotFound})))
	assert.Equal(t, "unexpected unknown", verdict(t, classify.Response(nil)))
}

func TestResponseHidesTheRequestsCredentials(t *testing.T) {
	const secret = "plainlyfakeword"
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusFound)
			return
		}
		http.Error(w, "nobody knows "+secret+" in Lisbon", http.StatusUnauthorized)
	}))
	defer s.Close()
	for name, carry := range map[string]func(*http.Request){
		"bearer":       func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+secret) },
		"key header":   func(r *http.Request) { r.Header["x-goog-api-key"] = []string{secret} },
		"cookie":       func(r *http.Request) { r.Header.Set("Cookie", "city=Lisbon; id="+secret) },
		"scheme's own": func(r *http.Request) { r.Header.Set("Authorization", `Token id="`+secret+`"`) },
		"passphrase":   func(r *http.Request) { r.Header.Set("X-Access-Passphrase", secret) },
		"numbered key": func(r *http.Request) { r.Header.Set("X-Api-Key-V2", secret) },
		"password":     func(r *http.Request) { r.SetBasicAuth("me", secret) },
		"user name":    func(r *http.Request) { r.URL, _ = r.URL.Parse("//" + secret + "@" + r.URL.Host) },
		"query":        func(r *http.Request) { r.URL.RawQuery = "city=Lisbon&api_key=" + secret },
		"redirected":   func(r *http.Request) { r.URL, _ = r.URL.Parse("/moved?token=" + secret) },
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL, nil)
		require.NoError(t, err)
		carry(req)
		resp, err := s.Client().Do(req) //nolint:bodyclose // Response closes it
		require.NoError(t, err)
		text := classify.Response(resp).Error()
		assert.NotContains(t, text, secret, name)
		assert.Contains(t, text, "in Lisbon", name)
	}
}
