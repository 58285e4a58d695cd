package middleware

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// TimeLimit returns when the call under ctx runs out of time if it reports no more progress. That
// is the context's deadline, except under [KeepAlive]. A layer that makes calls wait goes by this.
func TimeLimit(ctx context.Context) (limit time.Time, ok bool) {
	if limit, ok = ctx.Deadline(); !ok {
		return limit, false
	}
	for c := renewableIn(ctx); c != nil && c.Context.Err() == nil; c = c.outer {
		if expiry := c.expiry(); expiry.Before(limit) {
			limit = expiry
		}
	}
	return limit, true
}

// withLimit is context.WithTimeout, with a limit that the call's progress renews if it has any.
func withLimit(ctx context.Context, s *callState, limit time.Duration) (context.Context, context.CancelFunc) {
	if p := s.progress.Load(); p != nil {
		c := withRenewableLimit(ctx, p, limit)
		return c, c.end
	}
	return context.WithTimeout(ctx, limit)
}

// limitedContext is a context with its own cancel function, which then need not be allocated.
type limitedContext interface {
	context.Context
	end()
}

// withLazyLimit is withLimit for a layer that does not itself wait on the context; see [deadlineContext].
func withLazyLimit(ctx context.Context, s *callState, limit time.Duration) limitedContext {
	if p := s.progress.Load(); p != nil {
		return withRenewableLimit(ctx, p, limit)
	}
	c := useOrNew(&s.deadline, &s.deadlineUsed)
	c.parent, c.deadline = ctx, time.Now().Add(limit)
	return c
}

// renewableContext ends when a call has shown no progress for a whole limit, or at the ceiling.
type renewableContext struct {
	context.Context // cancelled when either passes
	cancel          context.CancelCauseFunc
	progress        *progress
	start, ceiling  time.Time
	limit           time.Duration
	outer           *renewableContext
	// With a channel of its own, derived contexts ask Err, and so report a deadline too.
	done    chan struct{}
	unhook  func() bool // keeps a cancellation from calling closeDone
	expired atomic.Bool

	mu    sync.Mutex
	timer *time.Timer
}

func withRenewableLimit(parent context.Context, p *progress, limit time.Duration) *renewableContext {
	c := &renewableContext{progress: p, start: time.Now(), limit: limit, done: make(chan struct{})}
	if _, limited := parent.Deadline(); limited { // context.WithoutCancel keeps values, but no limit
		c.outer = renewableIn(parent)
	}
	ceiling, _ := p.read()
	c.ceiling = later(ceiling, c.start.Add(limit))
	c.Context, c.cancel = context.WithCancelCause(parent)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(limit, c.check)
	c.unhook = context.AfterFunc(c.Context, c.closeDone)
	return c
}

func (c *renewableContext) end() {
	if c.unhook() { // closing it here saves AfterFunc's goroutine
		c.cancel(nil)
		c.closeDone()
	}
}

// check ends the context, or sets the timer again if progress has moved the limit.
func (c *renewableContext) check() {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch left, toCeiling := time.Until(c.expiry()), time.Until(c.ceiling); {
	case c.Context.Err() != nil:
	case toCeiling <= 0:
		c.expire(context.DeadlineExceeded)
	case left <= 0:
		c.expire(errNoProgress)
	default:
		c.timer.Reset(min(left, toCeiling))
	}
}

func (c *renewableContext) expire(cause error) {
	c.expired.Store(true)
	c.cancel(cause)
}

func (c *renewableContext) closeDone() {
	close(c.done)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer.Stop()
}

var errNoProgress = errors.Join(context.DeadlineExceeded, errors.New("no progress was reported in time"))

func (c *renewableContext) expiry() time.Time {
	_, alive := c.progress.read()
	return later(alive, c.start).Add(c.limit)
}

func (c *renewableContext) Deadline() (time.Time, bool) {
	if d, ok := c.Context.Deadline(); ok && d.Before(c.ceiling) {
		return d, true
	}
	return c.ceiling, true
}

func (c *renewableContext) Done() <-chan struct{} { return c.done }

func (c *renewableContext) Err() error {
	err := c.Context.Err()
	if err == nil {
		return nil
	}
	<-c.done
	if c.expired.Load() {
		return context.DeadlineExceeded
	}
	return err
}

type renewableKey struct{}

func (c *renewableContext) Value(key any) any {
	if _, ok := key.(renewableKey); ok {
		return c
	}
	return c.Context.Value(key)
}

func renewableIn(ctx context.Context) *renewableContext {
	c, _ := ctx.Value(renewableKey{}).(*renewableContext)
	return c
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
