package middleware

import (
	"context"
	"errors"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/errors/redact"
)

// toToolError turns any failure into the error that the model would read. An error that a layer made
// for this call stands. Otherwise the end of ctx decides, then the rules, then the classifier.
func toToolError(ctx context.Context, call Call, err error, rules ...classify.Rule) (e *toolerr.ToolError) {
	defer func() { // a rule, or a method of a malformed error, may panic
		if p := recover(); p != nil {
			e = panicked(ctx, call, p)
		}
	}()
	e, h := classifyOnce(ctx, call, err)
	switch {
	case h.byLayer:
	case ctx.Err() != nil && endedByContext(ctx, err, e):
		ended := classify.Context(ctx)
		return layerError(ctx, call, ended.WithCause(joinOnce(h.cause, ended.Unwrap())))
	default:
		if ruled := applyRules(rules, err); ruled != nil {
			e = adoptRuled(ctx, call, ruled, &h)
		}
	}
	h.timedOut = h.timedOut || ranOutOfTime(e) && errors.Is(ctx.Err(), context.DeadlineExceeded)
	return advise(ctx, call, e, h)
}

// layerError makes e a layer's own error about this call, such as a timeout or a panic.
func layerError(ctx context.Context, call Call, e *toolerr.ToolError) *toolerr.ToolError {
	_, state := identify(ctx, call)
	h := history{cause: e.Unwrap(), byLayer: true, timedOut: ranOutOfTime(e)}
	return advise(ctx, call, state.finish(call, e), h)
}

// finish completes and redacts a failure, whoever made it: the classifier, a rule or a layer.
func (s *callState) finish(call Call, e *toolerr.ToolError) *toolerr.ToolError {
	e = s.dropQuotedRefusals(e)
	e = s.addRequests(call, e)
	return redact.Error(e, s.credentials()...)
}

func ranOutOfTime(e *toolerr.ToolError) bool {
	return e.Category() == toolerr.Timeout && e.Outcome() != toolerr.OutcomeNotRun
}

// endedByContext reports whether err, classified as e, is only how the handler noticed that ctx
// ended. That takes any form: the context's cause, "signal: killed", a closed connection.
func endedByContext(ctx context.Context, err error, e *toolerr.ToolError) bool {
	if _, ok := toolerr.As(err); !ok {
		return true
	}
	if !errors.Is(err, context.Cause(ctx)) && !errors.Is(err, ctx.Err()) {
		return false
	}
	// An author's own words for the timeout or the cancellation stand.
	inner, _ := errors.AsType[*history](e)
	return inner != nil && inner.byLayer || e.Category() != classify.Context(ctx).Category()
}

// joinOnce joins two causes, unless the first already leads to the second. The first may be nil.
func joinOnce(first, second error) error {
	switch {
	case first == nil:
		return second
	case errors.Is(first, second):
		return first
	}
	return errors.Join(first, second)
}

// applyRules returns the first rule's answer, with err among its causes, or nil.
func applyRules(rules []classify.Rule, err error) *toolerr.ToolError {
	for _, rule := range rules {
		if ruled := rule(err); ruled != nil {
			if !errors.Is(ruled, err) {
				ruled = ruled.WithCause(errors.Join(err, ruled.Unwrap()))
			}
			return ruled
		}
	}
	return nil
}

// adoptRuled puts a rule's error in place of the classifier's. What h knows of the call stays.
func adoptRuled(ctx context.Context, call Call, ruled *toolerr.ToolError, h *history) *toolerr.ToolError {
	id, state := identify(ctx, call)
	if inner := firstCallIn(ruled.Unwrap()); inner != nil && !inner.isAbout(id) {
		ruled = fromNestedCall(ruled, inner)
	}
	h.cause, h.unrecognised, h.authored = ruled.Unwrap(), false, true
	if h.cause != nil { // an adapter redacts the rest of a failed result with what its error carries
		h.cause = redact.Carry(h.cause, state.credentials())
	}
	return state.finish(call, ruled)
}
