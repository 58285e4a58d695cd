package middleware

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Deadline ends the handler's context after d and reports that as a timeout. It starts no
// goroutine, so it suits handlers that honour their context; for others use [Timeout].
//
// The context also ends when the call returns, so a result must not depend on it, as an unread
// HTTP body does.
func Deadline(d time.Duration) Middleware {
	must(d > 0, "Deadline: the limit must be positive")
	return func(next Handler) Handler {
		return func(parent context.Context, call Call) (any, error) {
			if parent.Err() != nil {
				return nil, notStarted(parent, call)
			}
			parent, state := track(parent, call)
			parent, limit := takeLimit(parent, d)
			ctx := withLazyLimit(parent, state, limit)
			defer ctx.end()
			v, err := next(ctx, call)
			if err = failure(v, err); err != nil {
				return reportFailure(ctx, call, v, err)
			}
			return v, nil
		}
	}
}

// deadlineContext behaves like context.WithDeadline, but sets no timer and does not register with
// its parent until someone needs to wait on it. Those are most of the cost, and a call that is
// answered from memory never waits.
type deadlineContext struct {
	parent   context.Context
	deadline time.Time
	state    atomic.Uint32
	once     sync.Once
	real     context.Context
	cancel   context.CancelFunc
}

// The bits of deadlineContext.state.
const (
	armed uint32 = 1 << iota // real is set
	over                     // the call has returned
)

func (c *deadlineContext) arm() context.Context {
	c.once.Do(func() {
		if c.state.Load()&over == 0 {
			c.real, c.cancel = context.WithDeadline(c.parent, c.deadline)
		} else {
			c.real, c.cancel = context.WithCancel(c.parent)
		}
		if c.state.Or(armed)&over != 0 {
			c.cancel()
		}
	})
	return c.real
}

func (c *deadlineContext) end() {
	if c.state.Or(over)&armed != 0 {
		c.cancel()
	}
}

func (c *deadlineContext) Done() <-chan struct{} { return c.arm().Done() }

func (c *deadlineContext) Err() error {
	if c.state.Load() == 0 && c.parent.Err() == nil && time.Until(c.deadline) > 0 {
		return nil
	}
	return c.arm().Err()
}

func (c *deadlineContext) Deadline() (time.Time, bool) {
	if d, ok := c.parent.Deadline(); ok && d.Before(c.deadline) {
		return d, true
	}
	return c.deadline, true
}

func (c *deadlineContext) Value(key any) any {
	// Package context finds a cause, and attaches children without a goroutine, through Value,
	// always after Err or Done.
	if c.state.Load()&armed != 0 {
		return c.real.Value(key)
	}
	return c.parent.Value(key)
}
