package middleware

import (
	"context"
	"strings"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

// When tool A calls tool B and fails with B's error, that error's outcome and advice are true of B
// alone. This file keeps them from passing for A's.

// fromNestedCall takes out of e what is true only of the inner call that it was made for.
func fromNestedCall(e *toolerr.ToolError, inner *history) *toolerr.ToolError {
	e = withMayBeDone(e, false)
	stock := toolerr.Standard(e.Category())
	switch {
	case e.Outcome() == toolerr.OutcomeNotRun:
		return e.WithOutcome(toolerr.OutcomeFailed)
	case e.Outcome() == toolerr.OutcomeDone:
		return e.WithOutcome(toolerr.OutcomeUnknown).WithCode(stock.Code()).WithInstructions(stock.Instructions()...).
			WithMessage("One step of the call was done, but gave no usable result.")
	case inner.byLayer && e.OutcomeUnknown():
		return e.WithInstructions(stock.Instructions()...)
	}
	return e
}

// isAnotherCalls reports whether err is, or wraps, the failure of some other call.
func isAnotherCalls(ctx context.Context, call Call, err error) bool {
	e, _ := unwrapToToolError(err)
	h := historyOf(e)
	id, _ := identify(ctx, call)
	return h != nil && h.call != nil && !h.isAbout(id)
}

// addInnerFailure keeps the latest failures of the tools that this call has called. A handler that
// formats one with %v keeps only its text, so that text is all that it can be known by.
func (s *callState) addInnerFailure(e *toolerr.ToolError) {
	const most = 16
	for {
		old, kept := s.inner.Load(), s.innerFailures()
		kept = append([]*toolerr.ToolError{e}, kept[:min(len(kept), most-1)]...)
		if s.inner.CompareAndSwap(old, &kept) {
			return
		}
	}
}

// innerFailures returns none for a nil state.
func (s *callState) innerFailures() []*toolerr.ToolError {
	if s == nil || s.inner.Load() == nil {
		return nil
	}
	return *s.inner.Load()
}

// tellCallers lets the tools that wait for this call know how it failed.
func (s *callState) tellCallers(err error) {
	e, _ := unwrapToToolError(err)
	if historyOf(e) == nil {
		return
	}
	for caller := s.caller; caller != nil; caller = caller.call.caller {
		caller.call.addInnerFailure(e)
		caller.call.inferStart()
	}
}

// addQuoted gives e and h what is known of the inner failures whose text the cause repeats.
func (s *callState) addQuoted(e *toolerr.ToolError, h *history) *toolerr.ToolError {
	for _, inner := range s.innerFailures() {
		if !strings.Contains(h.Error(), inner.Error()) {
			continue
		}
		h.inherit(historyOf(inner))
		h.mayHaveActed = h.mayHaveActed || inner.Outcome().MayHaveActed()
		if e.Category() == toolerr.Unknown && inner.Temporary() {
			e = e.WithCategory(inner.Category()).WithTemporary(true).WithRetryAfter(inner.RetryAfter()).WithInstructions().WithWaitAdvice()
		}
	}
	return e
}

// dropQuotedRefusals takes an inner call's "Nothing was done", and its advice, out of e's text.
func (s *callState) dropQuotedRefusals(e *toolerr.ToolError) *toolerr.ToolError {
	for _, inner := range s.innerFailures() {
		if inner.Outcome() != toolerr.OutcomeNotRun || !strings.Contains(e.WithOutcomeAdvice(false).Error(), inner.Message()) {
			continue
		}
		plain := inner.WithOutcomeAdvice(false).WithInstructions()
		drop := strings.NewReplacer(inner.Error(), plain.Error(), inner.Message(), plain.Message()).Replace
		e = e.WithMessage(drop(e.WithOutcomeAdvice(false).Message())).WithDetails(drop(e.Details())).WithOutput(drop(e.Output()))
	}
	return e
}
