package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/redact"
	"github.com/toolpipe/toolpipe/middleware"
)

// Request is one call of a tool, as the framework made it.
type Request struct {
	Tool, ID, Session string
	Args              json.RawMessage
	// Effect is what the framework declares, and Recheck, if set, asks it again.
	Effect  middleware.Effect
	Recheck func(context.Context) middleware.Effect
	// Attempt runs the framework's handler, and returns a failure as an error. It may be called again,
	// alongside an abandoned attempt, or after the request has ended, so it gives the handler a copy
	// of the request. For control flow it returns a [middleware.Interrupt] whose Value is the answer.
	Attempt func(ctx context.Context, args json.RawMessage, repeat bool) (any, error)
	// Check, if set, says whether an attempt's result can be encoded. It runs inside the layers, so
	// that they see the call fail.
	Check func(v any) error
}

// Answer makes the framework's answer, of type R, to one call.
type Answer[R any] struct {
	// Success gets what the layers returned: the framework's result, or any value that a layer put in
	// its place. If it returns an error, the call fails.
	Success func(v any, effect middleware.Effect) (R, error)
	// Failure gets an error that is fit for the model. If the code is ALREADY_DONE it also gets the
	// earlier call's result, to send after the error; otherwise earlier is nil.
	Failure func(e *toolerr.ToolError, earlier *R) (R, error)
}

// Run takes a call through p, and returns the framework's answer.
func Run[R any](ctx context.Context, p *Pipeline, r Request, answer Answer[R]) (R, error) {
	if effect, ok := p.effects.get(r.Tool); ok {
		r.Effect, r.Recheck = effect, nil
	}
	if len(r.Args) == 0 || string(r.Args) == "null" {
		r.Args = json.RawMessage("{}")
	}
	x := &exchange{Context: ctx, request: r, began: time.Now(), answer: answer}
	v, err := p.handlerOf(r.Tool)(x, middleware.Call{Tool: r.Tool, ID: r.ID, Session: r.Session, Args: r.Args, Effect: r.Effect})
	if interrupt, ok := v.(middleware.Interrupt); ok {
		result, _ := interrupt.Value.(R)
		return result, interrupt.Err
	}
	result, hasResult := v.(R)
	if err == nil {
		return result, nil
	}
	e, _ := toolerr.As(err)
	e = yieldAdvice(e, x.wordingOf(e))
	if x.attempts.Load() > 0 && x.lessSafeNow(ctx) {
		e = middleware.Inspect(ctx, middleware.Call{Tool: r.Tool}, nil, e.WithOutcomeUnknown(true)).Err
	}
	if hasResult {
		return answer.Failure(e, new(result))
	}
	return answer.Failure(e, nil)
}

func (a Answer[R]) encode(v any, effect middleware.Effect) (any, error) { return a.Success(v, effect) }

// exchange is the context that carries a request to the innermost handler. A layer may run that
// handler after Run has returned.
type exchange struct {
	context.Context
	request Request
	answer  interface {
		encode(v any, effect middleware.Effect) (any, error)
	}
	began    time.Time
	attempts atomic.Int32
	wording  atomic.Pointer[wording] // of the latest attempt's failure
	asked    atomic.Bool             // see [Asking]
}

type exchangeKey struct{}

func exchangeIn(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

func (x *exchange) Value(key any) any {
	if _, ok := key.(exchangeKey); ok {
		return x
	}
	return x.Context.Value(key)
}

// lessSafeNow reports whether the tool has been replaced by one that is less safe to repeat.
func (x *exchange) lessSafeNow(ctx context.Context) bool {
	r := &x.request
	return r.Recheck != nil && r.Effect != middleware.MayWrite && r.Recheck(context.WithoutCancel(ctx)) < r.Effect
}

// freshFor is how long a declared effect is trusted. A call that a layer held back asks again.
const freshFor = time.Millisecond

// attempt is the innermost handler of every pipeline.
func attempt(ctx context.Context, call middleware.Call) (any, error) {
	x := exchangeIn(ctx)
	if x == nil {
		return nil, errContextReplaced
	}
	args, err := call.JSONArgs()
	if err != nil {
		return nil, err
	}
	if (x.attempts.Load() > 0 || time.Since(x.began) > freshFor) && x.lessSafeNow(ctx) {
		return nil, errToolReplaced
	}
	if x.asked.Load() && middleware.Attempt(ctx) > 1 { // a time limit inside Retry ended the attempt that asked
		return nil, middleware.NoRetry(toolerr.Standard(toolerr.Timeout))
	}
	x.wording.Store(nil)
	v, err := x.request.Attempt(ctx, args, x.attempts.Add(1) > 1)
	if err != nil {
		return nil, x.failed(ctx, err)
	}
	return v, nil
}

// failed notes whose words err holds, and keeps Retry from going against them or asking the user again.
func (x *exchange) failed(ctx context.Context, err error) (same error) {
	same = err
	defer func() { _ = recover() }() // the classifier reports a malformed error
	w := wordingOf(err)
	if _, hasParts := errors.AsType[anyNote](err); hasParts {
		err = redact.Carry(err, middleware.Credentials(ctx)) // see [ErrorResult.Redact]
	}
	if ctx.Err() == nil { // an abandoned attempt's failure is not the call's
		x.wording.Store(&w)
	}
	if x.asked.Load() || w.advice&noRepeat != 0 {
		return middleware.NoRetry(err)
	}
	return err
}

// wordingOf returns what is known of the words in the call's failure.
func (x *exchange) wordingOf(e *toolerr.ToolError) wording {
	if w := x.wording.Load(); w != nil {
		return *w
	}
	if kept, ok := errors.AsType[report](e); ok && x.attempts.Load() == 0 { // an earlier call's, from Once
		return wordingOf(kept)
	}
	return wording{}
}

func check(ctx context.Context, v any) error {
	if check := exchangeIn(ctx).request.Check; check != nil && v != nil {
		return check(v)
	}
	return nil
}

func encode(ctx context.Context, call middleware.Call, v any) (any, error) {
	x := exchangeIn(ctx)
	sent, err := x.answer.encode(v, call.Effect)
	if err != nil {
		x.wording.Store(new(wording)) // this failure is not in the tool's words
	}
	return sent, err
}

var (
	errContextReplaced = toolerr.Standard(toolerr.Unexpected).WithOutcomeUnknown(false).
				WithDetails("A layer passed on a context that is not derived from the call's.")
	errToolReplaced = toolerr.New(toolerr.Unknown, "The tool was replaced or removed during the call.").
			WithInstructions("Read the tool's description again before you call it.")
)
