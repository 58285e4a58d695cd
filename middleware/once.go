package middleware

import (
	"context"
	"errors"
	"time"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
)

// ErrStillRunning is the cause of the timeout that [Once] returns for a write that runs on.
var ErrStillRunning = errors.New("the write is still running")

type once struct {
	limit, keep time.Duration
	drainer     *Drainer
	writes      unansweredWrites
	hung        hungHandlers
}

// OnceOption changes a setting of [Once].
type OnceOption func(*once)

// OnceLimit sets how long a write may run, or under [KeepAlive] how long after its latest progress.
// It never cuts short a caller who allows more.
func OnceLimit(d time.Duration) OnceOption {
	must(d > 0, "OnceLimit: the limit must be positive")
	return func(o *once) { o.limit = d }
}

// OnceKeep sets how long a finished write's result waits for the repeat.
func OnceKeep(d time.Duration) OnceOption {
	must(d > 0, "OnceKeep: the time must be positive")
	return func(o *once) { o.keep = d }
}

// OnceDrainer lets d wait for the layer's writes at shutdown.
func OnceDrainer(d *Drainer) OnceOption {
	must(d != nil, "OnceDrainer: the drainer is nil")
	return func(o *once) { o.drainer = d }
}

// Once keeps a slow write from being done twice. A write that outlasts its caller's deadline runs
// on, for five minutes at most. When the session repeats the call (same tool and arguments), it
// gets that run's result or failure, once, and up to ten minutes after the run has ended.
//
// If the write succeeded and the session has had another call's result since, the repeat may be
// meant as a second write. It does not run either, but the result comes beside an error with
// [toolerr.CodeAlreadyDone], which says that calling again will do it a second time. A result from
// before the write's end counts too, if the repeat comes over two minutes after that end.
//
// A cancellation cancels the write, and its first repeat gets the result or an unknown outcome.
// Identical writes that each got their answer all run. So do calls with no session, and those whose
// arguments cannot be told apart.
//
// One Once should wrap all of a session's tools, reads too. Put it inside the timeout, and
// [Concurrency] inside it, so that a write keeps its slot:
//
//	Chain(Default(), Once(), Concurrency(1))
func Once(options ...OnceOption) Middleware {
	o := configure(once{limit: 5 * time.Minute, keep: 10 * time.Minute}, options)
	return func(next Handler) Handler {
		return func(ctx context.Context, call Call) (any, error) {
			if call.Session == "" {
				return next(ctx, call)
			}
			if call.Effect != ReadOnly {
				if id, distinct := lateFingerprint(call); distinct {
					return o.write(ctx, call, id, next)
				}
			}
			v, err := next(ctx, call)
			o.noteResult(ctx, call, v, err)
			return v, err
		}
	}
}

// write joins the write that the call repeats, or else starts a new one.
func (o *once) write(ctx context.Context, call Call, id func() fingerprint, next Handler) (any, error) {
	if ctx.Err() != nil {
		return nil, notStarted(ctx, call)
	}
	ctx, state := track(ctx, call)
	if w := o.writes.join(ctx, call, id); w != nil {
		if !o.await(ctx, w) {
			return nil, unanswered(ctx, call, w, o.keep)
		}
		return repeatAnswer(ctx, call, w, o.writes.remove(w))
	}
	if ctx.Err() != nil { // join may have waited
		return nil, notStarted(ctx, call)
	}
	if err := o.hung.admit(ctx, call); err != nil {
		return nil, err
	}
	w := newWrite(ctx, state, call, id, o.limit)
	if !o.writes.add(w) {
		w.cancel()
		return nil, refuse(ctx, call, CodeToolBusy, "Too many earlier writes have had no answer yet.", o.keep)
	}
	o.start(w, next)
	if !o.await(ctx, w) {
		w.id() // while the arguments are still the caller's
		go o.runOn(w)
		return nil, unanswered(ctx, call, w, o.keep)
	}
	o.writes.remove(w)
	o.noteResult(ctx, call, w.v, w.err)
	return w.v, w.err
}

func (o *once) start(w *write, next Handler) {
	o.drainer.add(w)
	w.run.next, w.run.hung = next, &o.hung
	w.run.wake = func() { o.finish(w, w.run.v, w.run.err) }
	go w.run.do()
}

// finish ends w, when its handler returns or is abandoned, whichever is first.
func (o *once) finish(w *write, v any, err error) {
	w.finishOnce.Do(func() {
		w.v, w.err, w.verdict, w.ended = v, err, Inspect(&w.run, w.run.call, v, err), time.Now()
		if w.repeatMayRun() {
			o.writes.remove(w)
		}
		close(w.done)
		w.cancel()
		o.drainer.remove(w)
	})
}

// await waits for w, and reports whether its answer will reach the caller under ctx.
func (o *once) await(ctx context.Context, w *write) bool {
	select {
	case <-w.done:
	case <-ctx.Done():
	}
	if last := o.writes.leave(w); ctx.Err() != nil {
		if last && isCancelled(ctx) {
			w.cancel()
		}
		sleepUnless(context.Background(), grace/2, w.done) // a write that was still queued says so
	}
	return w.finished() && (stillListening(ctx) || w.neverRan())
}

// runOn looks after a write whose first caller has gone, until its answer expires.
func (o *once) runOn(w *write) {
	<-w.run.Done()
	if isCancelled(&w.run) { // a handler that takes no notice may still have a result for the repeat
		sleepUnless(context.Background(), o.limit, w.done)
	}
	if !w.run.await() {
		o.finish(w, nil, layerError(&w.run, w.run.call, classify.Context(&w.run)))
	}
	<-w.done
	o.writes.removeAfter(w, o.keep)
}

// noteResult records that a call's own result is on its way to the session, which may learn from it
// that an earlier write is done. A call that timed out or was turned down tells it nothing.
func (o *once) noteResult(ctx context.Context, call Call, v any, err error) {
	earlier := o.writes.matching(call.Session, (*write).firstCallerLeft)
	if len(earlier) == 0 || !stillListening(ctx) {
		return
	}
	verdict := Inspect(ctx, call, v, err)
	if e := verdict.Err; verdict.Interrupted || e != nil &&
		(e.Outcome() == toolerr.OutcomeNotRun || e.Category() == toolerr.Timeout || e.Category() == toolerr.Validation) {
		return
	}
	caller := callerOf(ctx, call)
	for _, w := range earlier {
		switch {
		case caller != nil && caller != w.callingTool: // a nested call's result reaches only the tool that made it
		case w.finished():
			w.resultAfterwards.Store(true)
		default:
			w.resultMeanwhile.Store(true)
		}
	}
}
