package middleware

import (
	"context"
	"slices"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

// advise decides e's outcome for this call, and with it what the model is told to do. Every
// failure ends here, and passing through again changes nothing.
func advise(ctx context.Context, call Call, e *toolerr.ToolError, h history) *toolerr.ToolError {
	id, state := identify(ctx, call)
	outcome := e.Outcome()
	switch {
	case outcome == toolerr.OutcomeNotRun && state.reachedHandler():
		outcome = toolerr.OutcomeFailed
	case outcome == toolerr.OutcomeDone && call.Effect == ReadOnly:
		outcome = toolerr.OutcomeFailed // no work to speak of
	}
	h.mayHaveActed = h.mayHaveActed || outcome == toolerr.OutcomeUnknown || state != nil && state.earlierRunMayHaveActed.Load()
	switch {
	case outcome == toolerr.OutcomeNotRun, outcome == toolerr.OutcomeDone, !h.mayHaveActed:
	case call.Effect.repeatable(): // a repeat does no harm, so only the history keeps the doubt, for a write that made this call
		outcome = toolerr.OutcomeFailed
	default:
		outcome, h.mayHaveActed = toolerr.OutcomeUnknown, false // the error says so itself, and a rule may know better
	}
	if outcome != e.Outcome() {
		e = e.WithOutcome(outcome)
	}
	if call.Effect == Idempotent && h.mayHaveActed {
		e = withMayBeDone(e, outcome == toolerr.OutcomeFailed && !e.Temporary())
	}
	state.noteOutcome(outcome)

	safeToRepeat := call.Effect.repeatable() || h.retryAllowed && !h.refused
	e = e.WithOutcomeAdvice(outcome != toolerr.OutcomeFailed || !safeToRepeat)
	// Some hosts show only text, so the wait goes into words, unless the author gave advice.
	if e.Temporary() && e.RetryAfter() > 0 && len(e.WithOutcomeAdvice(false).Instructions()) == 0 {
		e = e.WithWaitAdvice()
	}

	h.call = &id
	return e.WithCause(&h)
}

// An idempotent call needs no check before a repeat, but a model that gives up on one must not report that nothing changed.
const mayBeDone = "Some or all of this call may have taken effect."

// withMayBeDone adds or removes that sentence. Retry's own says more, and takes its place.
func withMayBeDone(e *toolerr.ToolError, wanted bool) *toolerr.ToolError {
	steps := e.WithOutcomeAdvice(false).Instructions()
	wanted = wanted && !slices.Contains(steps, earlierAttempt)
	switch i := slices.Index(steps, mayBeDone); {
	case wanted == (i >= 0):
		return e
	case wanted:
		steps = slices.Insert(steps, 0, mayBeDone)
	default:
		steps = slices.Delete(steps, i, i+1)
	}
	return e.WithInstructions(steps...).WithRedacted(e.Redacted())
}

// noteOutcome keeps a verdict's outcome, in case a user's layer tries the call again.
func (s *callState) noteOutcome(outcome toolerr.Outcome) {
	if s == nil || outcome == toolerr.OutcomeNotRun {
		return
	}
	s.runMayHaveActed.Store(outcome.MayHaveActed())
	s.inferStart()
}
