package classify

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

// Explain weighs e, which [Error] or [HideUnknown] made of the attempt's failure, against what the
// requests met. If e rests on nothing surer than words, the last failed request gives the category
// and the wait, and the words stay. The result may need redacting.
func (r *Requests) Explain(e *toolerr.ToolError) *toolerr.ToolError {
	if r == nil {
		return e
	}
	r.mu.Lock()
	failed, last := r.failed, r.last
	r.mu.Unlock()
	switch {
	case failed != nil:
		return failed.explain(e)
	case last != nil && last.status == http.StatusOK && last.refusalIn(e):
		last.refused.Store(true)
		if e.Category() == toolerr.RateLimit && e.RetryAfter() == 0 {
			limits := newReply(last.status, last.header, "")
			return e.WithRetryAfter(cmp.Or(limits.statedWait(), limits.resetWait()))
		}
	}
	return e
}

func (x *exchange) explain(e kind) kind {
	// A handler that does not check the status fails to decode the body, which is no news.
	undecoded := x.status != 0 && (e.Is(badReply) || e.Is(dropped) && errors.Is(e, io.EOF))
	if !byWords(e) && !undecoded && !saysNothing(e) {
		return x.addTo(e)
	}
	x.reply.fetch()
	k := x.verdict()
	agree := k.Category() == e.Category()
	if k.Category() == toolerr.Unknown || x.mayBeProbe() && !agree && !undecoded && e.Category() != toolerr.Unknown {
		return e
	}

	if agree && e.RetryAfter() > 0 && k.RetryAfter() == 0 {
		k = withWait(k, e.RetryAfter())
	}
	// The words may tell of something other than a request, such as a statement whose connection broke.
	k = mayHaveActed(k, e.OutcomeUnknown() && e.Category() != toolerr.Response && !undecoded)
	words, details := e.Message(), strings.TrimSpace(e.Details()+"\n"+k.Details())
	switch {
	case undecoded && !byWords(e) && e.Details() != "":
		words, details = e.Details(), k.Details()
	case words == toolerr.Standard(e.Category()).Message(): // HideUnknown's, so the reply's words stay hidden too
		words, details = k.Message(), ""
	}
	return withVerdict(certainFromText, k, words).WithDetails(details).WithOutput(e.Output()).WithCause(e.Unwrap())
}

// saysNothing reports whether e is no more than "The tool failed", as [toolerr.ResultOf] makes of a plain error.
func saysNothing(e kind) bool {
	return e.Code() == unrecognised.Code() && e.Message() == unrecognised.Message() && e.Details() == ""
}

// addTo adds to a surer verdict what only the failed request knows.
func (x *exchange) addTo(e kind) kind {
	if !e.Temporary() || e.RetryAfter() > 0 {
		return e
	}
	switch k := x.verdict(); {
	case k.Category() == e.Category(): // many SDKs drop the headers
		return e.WithRetryAfter(k.RetryAfter())
	case e.Category() == toolerr.Timeout && e.Details() == "" && k.Temporary(): // and some retry until the time is up
		return e.WithRetryAfter(k.RetryAfter()).WithInstructions(k.Instructions()...).
			WithDetails("Its last request had failed. " + k.Message())
	}
	return e
}

// refusalIn reports whether e is what a 200 held in place of a result, as Slack's and GraphQL's do.
// It is not enough that e is a refusal: a step after a write may be refused too.
func (x *exchange) refusalIn(e kind) bool {
	if e.Outcome().MayHaveActed() || e.Category() == toolerr.Unknown {
		return false
	}
	if errors.Is(e, errInSuccess) {
		return true
	}
	if x.method != http.MethodPost && mayWrite(x.method) || fromDatabase(e.Unwrap()) { // neither service has a PUT or a DELETE
		return false
	}
	text := e.Message() + "\n" + e.Details()
	toSlack := strings.Contains(path.Base(x.path), ".") // such as chat.postMessage
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" \n\t\"'`:,;()[]{}", c) }) {
		k := cmp.Or(graphQLCodes[word], slackCodes[word])
		if k == nil && toSlack { // elsewhere a word such as customer_not_found may be any later step's
			k = fromSlack(word)
		}
		if k != nil && k.Category() == e.Category() && !strings.Contains(word, "/") {
			return true
		}
	}
	switch e.Category() {
	case toolerr.Auth, toolerr.RateLimit, toolerr.NotFound, toolerr.Validation:
		// GraphQL clients keep only the message.
		return byWords(e) && !namesErrno(text) && (strings.Contains(lower(x.path+text), "graphql") || isGraphQL(string(x.body)))
	default:
		return false
	}
}

// namesErrno reports whether text has the operating system's words for a failure, which are no service's.
func namesErrno(text string) bool {
	for _, known := range errnos {
		if strings.Contains(text, ": "+known.errno.Error()) {
			return true
		}
	}
	return false
}

func isGraphQL(body string) (is bool) {
	eachField(body, func(parent, name, value string) {
		value = strings.TrimSpace(value)
		is = is || parent == "" && name == "query" && strings.Contains(value, "{") && hasAnyPrefix(value, "mutation", "query", "{")
	})
	return is
}
