package middleware

import (
	"context"
	"errors"
	"time"

	"github.com/sethvargo/go-retry"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
)

type retrier struct {
	attempts int
	maxWait  time.Duration
	backoff  func() retry.Backoff
	hook     func(context.Context, RetryEvent)
	budget   *budget
	noWrites bool
}

// RetryOption changes a setting of [Retry].
type RetryOption func(*retrier)

// RetryAttempts sets how often the handler runs at most, the first time included.
func RetryAttempts(n int) RetryOption {
	must(n > 0, "RetryAttempts: there must be at least one attempt")
	return func(r *retrier) { r.attempts = n }
}

// RetryMaxWait sets the longest wait between attempts. A call that needs more fails at once.
func RetryMaxWait(d time.Duration) RetryOption {
	must(d > 0, "RetryMaxWait: the wait must be positive")
	return func(r *retrier) { r.maxWait = d }
}

// RetryBackoff brings any go-retry back-off. Those hold state, so build is called for each call
// that fails. The back-off may stop the retries sooner than [RetryAttempts] does, never later.
func RetryBackoff(build func() retry.Backoff) RetryOption {
	must(build != nil, "RetryBackoff: the function is nil")
	return func(r *retrier) { r.backoff = build }
}

// RetryEvent describes a failed attempt that is about to be repeated.
type RetryEvent struct {
	Call    Call
	Attempt int                // the attempt that failed, from 1
	Err     *toolerr.ToolError // its failure, redacted
	Wait    time.Duration      // until the next attempt
}

// RetryHook calls hook before the wait that precedes each retry.
func RetryHook(hook func(context.Context, RetryEvent)) RetryOption {
	return func(r *retrier) { r.hook = hook }
}

// Retry makes up to three attempts, with jittered exponential back-off from 200 ms.
//
// It repeats any temporary failure of a ReadOnly or Idempotent call. For MayWrite it repeats only
// rate-limit and network failures that are known to have done nothing; as the handler may have
// written before that step, using Retry on a write is the author's word that this is safe.
// It never repeats a call whose input holds a reader or a channel, which cannot be read twice.
//
// It never comes back before the error's RetryAfter. If the wait would pass the deadline or 30 s,
// it returns the error at once. What one Retry gave up on, those further out leave alone.
func Retry(options ...RetryOption) Middleware {
	r := configure(retrier{attempts: 3, maxWait: 30 * time.Second, backoff: defaultBackoff}, options)
	return func(next Handler) Handler {
		return func(ctx context.Context, call Call) (any, error) {
			if ctx.Err() != nil {
				return nil, notStarted(ctx, call)
			}
			ctx = withAttempt(ctx, call, 1)
			if r.noWrites && !call.Effect.repeatable() {
				return next(ctx, call)
			}
			if r.budget != nil {
				r.budget.earn(ctx, call)
			}
			v, err := next(ctx, call)
			if err = failure(v, err); err != nil {
				return r.repeat(ctx, call, next, v, err)
			}
			return v, nil
		}
	}
}

func defaultBackoff() retry.Backoff {
	return retry.WithJitterPercent(25, retry.WithCappedDuration(10*time.Second, retry.NewExponential(200*time.Millisecond)))
}

// repeat takes over after the first failure. It has its own loop, because go-retry's drops the
// last error on cancel and would obey a RetryableError that the handler meant for another loop.
func (r *retrier) repeat(ctx context.Context, call Call, next Handler, v any, err error) (any, error) {
	ctx, _ = track(ctx, call)
	var backoff retry.Backoff
	var earlier attempts
	for attempt := 1; ; attempt++ {
		e := earlier.add(ctx, call, toToolError(ctx, call, err))
		if !worthRepeating(call, e) {
			return rawIfUnrecognised(v, err, e)
		}
		if ctx.Err() != nil && historyOf(e).byLayer {
			return nil, e
		}
		if backoff == nil {
			backoff = r.backoff()
		}
		wait, stop := backoff.Next()
		wait = max(wait, e.RetryAfter())
		usedUp := earlier.lastRun != nil && readableOnce(call.Args)
		if stop || usedUp || attempt >= r.attempts || wait > min(r.maxWait, timeLeft(ctx)) || !r.budget.spend(ctx, call) {
			return nil, NoRetry(e)
		}
		if r.hook != nil {
			r.hook(ctx, RetryEvent{Call: call, Attempt: attempt, Err: e, Wait: wait})
		}
		if !sleep(ctx, wait) {
			ended := classify.Context(ctx).WithOutcomeUnknown(earlier.mayHaveActed)
			return nil, layerError(ctx, call, ended.WithCause(errors.Join(ended.Unwrap(), e)))
		}
		v, err = next(withAttempt(ctx, call, attempt+1), call)
		if err = failure(v, err); err == nil {
			return v, nil
		}
	}
}

const earlierAttempt = "An earlier attempt got no clear answer and may have done the work, which could explain this failure. Check whether it did."

// attempts remembers what the failed attempts of a call did.
type attempts struct {
	lastRun      *toolerr.ToolError // the failure of the latest one that reached the handler
	mayHaveActed bool
}

// add notes an attempt's failure, and returns it as the failure of the whole call.
func (a *attempts) add(ctx context.Context, call Call, e *toolerr.ToolError) *toolerr.ToolError {
	h := *historyOf(e)
	h.retryAllowed = true
	if h.refused && a.lastRun != nil {
		h.cause = errors.Join(e, a.lastRun)
	}
	if e.Outcome() != toolerr.OutcomeNotRun {
		a.lastRun = e
	} else if a.lastRun != nil { // this attempt did nothing, but the call did
		e = e.WithOutcome(toolerr.OutcomeFailed)
	}
	if a.mayHaveActed && call.Effect == Idempotent && !e.Temporary() && !e.Outcome().MayHaveActed() {
		h.unrecognised = false
		e = e.WithInstructions(append([]string{earlierAttempt}, e.Instructions()...)...)
	}
	a.mayHaveActed = a.mayHaveActed || h.mayHaveActed
	h.mayHaveActed = a.mayHaveActed
	return advise(ctx, call, e, h)
}

func worthRepeating(call Call, e *toolerr.ToolError) bool {
	if !e.Temporary() || e.Outcome().MayHaveActed() || historyOf(e).noRetry {
		return false
	}
	return call.Effect.repeatable() || e.Category() == toolerr.RateLimit || e.Category() == toolerr.Network
}
