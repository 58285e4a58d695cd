package middleware

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

// Once forgets no write before it expires, so it bounds its memory by refusing new ones.
const (
	maxWritesPerSession = 10_000
	maxWrites           = 100_000
)

// A caller who is still after a write's result comes back within this time of its end.
const promptRepeat = 2 * time.Minute

// write is one run of a handler under Once.
type write struct {
	run         run
	cancel      context.CancelFunc
	id          func() fingerprint
	firstCaller context.Context
	callingTool *callState // nil unless it is a nested call
	began       time.Time

	// The session has had another call's result: while the write ran on, and after it had finished.
	resultMeanwhile, resultAfterwards atomic.Bool

	// These are set when done is closed.
	done       chan struct{}
	finishOnce sync.Once
	v          any
	err        error
	verdict    Verdict
	ended      time.Time

	// The lock of unansweredWrites guards the rest.
	waiters int
	expiry  *time.Timer
}

type writeKey struct{}

// newWrite gives a write a context of its own, which outlasts the caller's.
func newWrite(caller context.Context, state *callState, call Call, id func() fingerprint, limit time.Duration) *write {
	w := &write{id: id, firstCaller: caller, callingTool: callerOf(caller, call), began: time.Now(), done: make(chan struct{}), waiters: 1}
	w.run.call = call
	ctx := context.WithValue(context.WithoutCancel(caller), writeKey{}, w)
	if due, limited := TimeLimit(caller); limited {
		c := withLazyLimit(ctx, state, max(limit, time.Until(due.Add(grace))))
		w.run.Context, w.cancel = c, c.end
	} else {
		w.run.Context, w.cancel = context.WithCancel(ctx)
	}
	return w
}

func (w *write) finished() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

func (w *write) firstCallerLeft() bool { return !stillListening(w.firstCaller) }

// mayBeKnownDone reports whether the session may have learnt from another call that the finished write
// is done. A write can take effect before its handler returns, so a check during the run may have shown
// that too. But a caller who checks and then repeats promptly has found that it was not done.
func (w *write) mayBeKnownDone() bool {
	return w.resultAfterwards.Load() || w.resultMeanwhile.Load() && time.Since(w.ended) > promptRepeat
}

func (w *write) neverRan() bool {
	return w.verdict.Err != nil && w.verdict.Err.Outcome() == toolerr.OutcomeNotRun
}

func (w *write) wasCancelled() bool {
	return w.verdict.Err != nil && w.verdict.Err.Category() == toolerr.Aborted
}

// repeatMayRun reports that a finished write need not stay on record. A step that was cancelled with
// the write that made it is covered by that write's record.
func (w *write) repeatMayRun() bool {
	return w.neverRan() || w.wasCancelled() && (w.run.call.Effect == Idempotent || w.firstCaller.Value(writeKey{}) != nil)
}

// unansweredWrites holds the writes whose answers no caller has had.
type unansweredWrites struct {
	mu        sync.Mutex
	bySession map[string][]*write
	total     int
}

// add reports false if there is no room.
func (u *unansweredWrites) add(w *write) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	session := w.run.call.Session
	if u.total >= maxWrites || len(u.bySession[session]) >= maxWritesPerSession {
		return false
	}
	if u.bySession == nil {
		u.bySession = map[string][]*write{}
	}
	u.bySession[session] = append(u.bySession[session], w)
	u.total++
	return true
}

// remove reports whether w was still there.
func (u *unansweredWrites) remove(w *write) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if w.expiry != nil {
		w.expiry.Stop()
	}
	removed := removeFrom(u.bySession, w.run.call.Session, w)
	if removed {
		u.total--
	}
	return removed
}

func (u *unansweredWrites) removeAfter(w *write, d time.Duration) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if slices.Contains(u.bySession[w.run.call.Session], w) {
		w.expiry = time.AfterFunc(d, func() { u.remove(w) })
	}
}

func (u *unansweredWrites) matching(session string, match func(*write) bool) (found []*write) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, w := range u.bySession[session] {
		if match(w) {
			found = append(found, w)
		}
	}
	return found
}

// join returns the write that a call repeats, or nil. Among identical ones it prefers one that
// nobody waits for.
//
// A write whose first caller still waits is not being repeated. But a host that gives up sends its
// cancellation and the repeat separately, and the repeat may arrive first, so join waits a moment for
// the cancellation. It does not for a write that has only just begun, which came in the same batch.
func (u *unansweredWrites) join(ctx context.Context, call Call, id func() fingerprint) (found *write) {
	same := u.matching(call.Session, func(w *write) bool {
		return w.run.call.Tool == call.Tool && (w.firstCallerLeft() || time.Since(w.began) > grace)
	})
	same = slices.DeleteFunc(same, func(w *write) bool { return w.id() != id() }) // this may take time, so it holds no lock
	if len(same) > 0 && !slices.ContainsFunc(same, (*write).firstCallerLeft) {
		sleepUnless(ctx, grace, same[0].firstCaller.Done())
	}
	same = slices.DeleteFunc(same, func(w *write) bool { return !w.firstCallerLeft() })
	if len(same) == 0 {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, w := range same {
		if (found == nil || w.waiters < found.waiters) && slices.Contains(u.bySession[call.Session], w) {
			found = w
		}
	}
	if found != nil {
		found.waiters++
	}
	return found
}

// leave takes away one of w's waiters, and reports whether it was the last.
func (u *unansweredWrites) leave(w *write) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	w.waiters--
	return w.waiters == 0
}
