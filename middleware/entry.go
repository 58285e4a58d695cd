package middleware

import (
	"context"
	"encoding/json"
	"runtime"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

// Entry is where calls enter a pipeline. [Wrap], the executor and every adapter are built on it.
//
// It gives each call its identity, its session and its first attempt, and notes whether the call
// reached its handler. So if tool A calls tool B and B is refused, A's error still warns that A may
// have written.
type Entry struct {
	// Layers go around Handler.
	Layers  Middleware
	Handler Handler
	// Check, if set, says whether the handler's result can be encoded. It runs inside the layers,
	// so that they see the call fail.
	Check func(ctx context.Context, v any) error
	// Encode, if set, makes what is sent from the value that the layers return. Every error then
	// leaves as a redacted *ToolError, and a panic as an error, whatever the layers are.
	Encode func(ctx context.Context, call Call, v any) (any, error)
	// Edit, if set, lets layers reach the text in a framework's own result type.
	Edit Editor
	// IsQuestion, if set, recognises a layer's own result that [Inspect] should take for an [Interrupt].
	IsQuestion func(v any) bool
}

// Build returns the handler that takes calls in. A call with no session gets the one from
// [WithSession]. A result comes with an error only if the code is [toolerr.CodeAlreadyDone].
func (e Entry) Build() Handler {
	must(e.Layers != nil && e.Handler != nil, "Entry: the layers or the handler is nil")
	layered := e.Layers(e.handle)
	if e.Encode != nil {
		layered = Chain(Categorize(), Recover(), e.encoding)(layered)
	}
	return func(ctx context.Context, call Call) (any, error) {
		if session := Session(ctx); call.Session == "" {
			call.Session = session
		} else if call.Session != session {
			ctx = WithSession(ctx, call.Session) // for the tools that this one calls
		}
		s := newCallState(ctx, callID{tool: call.Tool, id: call.ID}, call.Effect)
		s.entered, s.entry = s, &e
		v, err := layered(&s.first, call)
		if err = failure(v, err); err != nil {
			return s.leave(call, v, err)
		}
		return v, nil
	}
}

// leave is the last step of a call that failed. It checks that "Nothing was done" is true, since a
// refusal may have passed no layer that does so, or a layer may have run the handler afterwards.
func (s *callState) leave(call Call, v any, err error) (any, error) {
	if e := firstToolError(err); e != nil && e.Outcome() == toolerr.OutcomeNotRun && (firstCallIn(e) == nil || s.reachedHandler()) {
		v, err = nil, toToolError(&s.first, call, err)
	}
	s.tellCallers(err)
	return v, err
}

// firstToolError is [toolerr.As] for an error that no layer may have seen, and whose methods may panic.
func firstToolError(err error) *toolerr.ToolError {
	defer func() { _ = recover() }()
	e, _ := toolerr.As(err)
	return e
}

// handle is the innermost handler.
func (e *Entry) handle(ctx context.Context, call Call) (any, error) {
	if id, _ := identify(ctx, call); id.entered != nil {
		id.entered.startRun()
	}
	if e.Encode != nil {
		growStack(false)
	}
	v, err := e.Handler(ctx, call)
	if e.Check != nil || failure(v, err) != nil {
		return e.check(ctx, call, v, err)
	}
	return v, nil
}

// growStack makes a new goroutine's stack 16 KB in one step, while it has few frames to move. A handler
// that checks and decodes its arguments needs that much, and would otherwise get there in several slower steps.
// The size of the frame does it, so the room need not be touched.
//
//go:noinline
func growStack(touch bool) {
	if touch {
		var room [10 << 10]byte
		runtime.KeepAlive(&room)
	}
}

// check is apart from handle to keep the frame under the handler small; see [run].
func (e *Entry) check(ctx context.Context, call Call, v any, err error) (any, error) {
	if u, ok := err.(unsent); ok { //nolint:errorlint // only the handler's own word counts
		if id, _ := identify(ctx, call); id.entered != nil {
			id.entered.started.Add(-1)
		}
		return nil, layerError(ctx, call, u.WithOutcome(toolerr.OutcomeNotRun))
	}
	if _, interrupted := v.(Interrupt); interrupted {
		return v, err
	}
	if failed := failure(v, err); failed != nil {
		if isAnotherCalls(ctx, call, failed) { // even if no layer inspects it, it must not pass for this call's
			return withResult(v, toToolError(ctx, call, failed))
		}
		return v, err
	}
	return encodeSafely(ctx, call, func() (any, error) { return v, e.Check(ctx, v) })
}

// encoding is the layer that runs Encode.
func (e *Entry) encoding(next Handler) Handler {
	return func(ctx context.Context, call Call) (any, error) {
		v, err := next(ctx, call)
		if _, interrupted := v.(Interrupt); interrupted {
			return v, err
		}
		if err = failure(v, err); err != nil && (v == nil || !hasResult(toToolError(ctx, call, err))) {
			return nil, err
		}
		sent, encodeErr := encodeSafely(ctx, call, func() (any, error) { return e.Encode(ctx, call, v) })
		if err == nil {
			err = encodeErr
		}
		return sent, err
	}
}

// JSONArgs returns the arguments of a call from the executor or an adapter, or an error if a layer
// has replaced them with something other than JSON.
func (c Call) JSONArgs() (json.RawMessage, error) {
	if args, ok := c.Args.(json.RawMessage); ok {
		return args, nil
	}
	return nil, errArgsReplaced
}

var errArgsReplaced = toolerr.Standard(toolerr.Unexpected).WithOutcomeUnknown(false).
	WithDetails("A layer replaced the arguments with something other than raw JSON.")
