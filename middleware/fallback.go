package middleware

import (
	"context"
	"errors"
	"slices"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

// Fallback gives a call to another handler when it fails in one of the categories or, if none is
// named, with any temporary failure. It never does so after a MayWrite call whose outcome is
// unknown, nor with an input that may have been used up, such as a reader. Nor does it once ctx is
// done; to fall back on a timeout, put a shorter [Timeout] inside it.
//
// If the other handler fails too, the first failure is returned, so a cache miss does not hide an
// outage that is worth a retry. Its outcome covers both runs, and [errors.Is] reaches both failures.
func Fallback(other Handler, categories ...toolerr.Category) Middleware {
	must(other != nil, "Fallback: the handler is nil")
	categories = slices.Clone(categories)
	return func(next Handler) Handler {
		return func(ctx context.Context, call Call) (any, error) {
			v, err := next(ctx, call)
			first := Inspect(ctx, call, v, err).Err
			if first == nil || ctx.Err() != nil || !mayRunAgain(call, first) {
				return v, err
			}
			if chosen := slices.Contains(categories, first.Category()) || len(categories) == 0 && first.Temporary(); !chosen {
				return v, err
			}
			v, err = other(ctx, call)
			second := Inspect(ctx, call, v, err).Err
			if second == nil || second.Outcome() == toolerr.OutcomeDone {
				return v, err
			}
			return nil, Inspect(ctx, call, nil, bothFailed(call, first, second)).Err
		}
	}
}

func mayRunAgain(call Call, e *toolerr.ToolError) bool {
	if e.Code() == toolerr.CodeAlreadyDone || e.Outcome().MayHaveActed() && !call.Effect.repeatable() {
		return false
	}
	return e.Outcome() == toolerr.OutcomeNotRun || !readableOnce(call.Args)
}

func bothFailed(call Call, first, second *toolerr.ToolError) error {
	switch {
	case second.OutcomeUnknown(), call.Effect == Idempotent && historyOf(second).mayHaveActed:
		first = first.WithOutcomeUnknown(true)
	case first.Outcome() == toolerr.OutcomeNotRun && call.Effect != ReadOnly: // a write's fallback may have done what the first handler did not
		first = first.WithOutcome(second.Outcome())
	}
	return twoFailures{first, second}
}

// twoFailures reads as its first failure. With errors.Join the classifier would merge the two.
type twoFailures struct{ first, second error }

func (t twoFailures) Error() string {
	return t.first.Error() + "\nThe fallback failed too: " + t.second.Error()
}

func (t twoFailures) Unwrap() error { return t.first }

func (t twoFailures) Is(target error) bool { return errors.Is(t.second, target) }
