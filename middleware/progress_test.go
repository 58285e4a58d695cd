package middleware_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	toolerr "github.com/toolpipe/toolpipe/errors"
	mw "github.com/toolpipe/toolpipe/middleware"
)

// reportsFor reports progress every half second for d, and then hands over to then.
func reportsFor(d time.Duration, then mw.Handler) mw.Handler {
	return func(ctx context.Context, call mw.Call) (any, error) {
		for end := time.Now().Add(d); time.Now().Before(end); mw.Progress(ctx) {
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-time.After(time.Second / 2):
			}
		}
		return then(ctx, call)
	}
}

func TestProgressKeepsACallAlive(t *testing.T) {
	const limit = 2 * time.Second
	ok, alive := returns("ok", nil), mw.KeepAlive(time.Minute)
	asksFor := func(d time.Duration) mw.Handler {
		return func(ctx context.Context, call mw.Call) (any, error) {
			resume := mw.PauseTimeLimit(ctx)
			time.Sleep(d)
			resume()
			return obeys(ctx, call)
		}
	}
	for name, tt := range map[string]struct {
		outer         mw.Middleware
		handler       mw.Handler
		callers, took time.Duration
		succeeds      bool
	}{
		"it reports to the end":     {alive, reportsFor(30*time.Second, ok), time.Hour, 30 * time.Second, true},
		"it stalls":                 {alive, reportsFor(30*time.Second, obeys), time.Hour, 30*time.Second + limit, false},
		"it never reports":          {alive, obeys, time.Hour, limit, false},
		"it never ends":             {alive, reportsFor(time.Hour, ok), time.Hour, time.Minute, false},
		"the caller's deadline":     {alive, reportsFor(time.Hour, ok), 10 * time.Second, 10 * time.Second, false},
		"nobody asked for it":       {mw.Chain(), reportsFor(30*time.Second, ok), time.Hour, limit, false},
		"a ceiling under the limit": {mw.KeepAlive(time.Second), obeys, time.Hour, limit, false},
		"it asks the user":          {alive, asksFor(20 * time.Second), time.Hour, 20*time.Second + limit, false},
		"an inner tool reports":     {alive, tool(mw.Recover(), "inner", mw.ReadOnly, reportsFor(30*time.Second, ok)), time.Hour, 30 * time.Second, true},
		"an inner tool's own limit": {alive, tool(mw.Deadline(5*time.Second), "inner", mw.ReadOnly, reportsFor(time.Hour, ok)), time.Hour, 5 * time.Second, false},
	} {
		for layerName, layer := range map[string]mw.Middleware{"Timeout": mw.Timeout(limit), "Deadline": mw.Deadline(limit), "both": mw.Chain(mw.Timeout(limit), mw.Deadline(limit))} {
			bubble(t, name+"/"+layerName, func(t *testing.T) {
				start := time.Now()
				_, err := tool(mw.Chain(tt.outer, layer), "build", mw.MayWrite, tt.handler)(within(t, tt.callers), mw.Call{})
				assert.Equal(t, tt.took, time.Since(start))
				if tt.succeeds {
					require.NoError(t, err)
				} else {
					assert.True(t, failed(t, err, toolerr.Timeout).OutcomeUnknown())
				}
			})
		}
	}
}

func TestTheContextOfACallThatReportsProgress(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		outer := mw.WithProgress(t.Context(), mw.DefaultProgressLimit)
		_, err := tool(mw.Default(), "build", mw.ReadOnly, func(ctx context.Context, _ mw.Call) (any, error) {
			child, cancel := context.WithCancel(ctx)
			defer cancel()
			deadline, _ := ctx.Deadline()
			assert.Equal(t, 10*time.Minute, time.Until(deadline))

			time.Sleep(20 * time.Second)
			limit, _ := mw.TimeLimit(child)
			assert.Equal(t, 30*time.Second, time.Until(limit))
			mw.Progress(outer)
			limit, _ = mw.TimeLimit(child)
			assert.Equal(t, 50*time.Second, time.Until(limit))

			<-child.Done()
			assert.Equal(t, limit, time.Now())
			assert.Equal(t, context.DeadlineExceeded, ctx.Err())
			assert.Equal(t, context.DeadlineExceeded, child.Err())
			return nil, child.Err()
		})(outer, mw.Call{})
		failed(t, err, toolerr.Timeout)
	})
}

func TestLayersGoByTheCurrentLimit(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		s, start := always(errThrottled.WithRetryAfter(20*time.Second)), time.Now()
		_, err := mw.Chain(mw.KeepAlive(time.Hour), mw.Default(mw.DefaultTimeout(10*time.Second)))(s.handle)(t.Context(), read)
		failed(t, err, toolerr.RateLimit)
		assert.Zero(t, time.Since(start))
	})
}

func TestCancellingACallThatReportsProgress(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		_, err := mw.Chain(mw.KeepAlive(time.Hour), mw.Default())(reportsFor(time.Hour, obeys))(cancelAfter(t, time.Minute), read)
		failed(t, err, toolerr.Aborted)
	})
}

func TestTheCeilingEndsAContextAsADeadlineDoes(t *testing.T) {
	bubble(t, "steady progress", func(t *testing.T) {
		_, _ = mw.Chain(mw.KeepAlive(time.Minute), mw.Timeout(10*time.Second))(func(ctx context.Context, _ mw.Call) (any, error) {
			began := time.Now()
			for ctx.Err() == nil {
				mw.Progress(ctx)
				select {
				case <-ctx.Done():
				case <-time.After(7 * time.Second):
				}
			}
			assert.Equal(t, time.Minute, time.Since(began))
			assert.Equal(t, context.DeadlineExceeded, ctx.Err())
			assert.Equal(t, context.DeadlineExceeded, context.Cause(ctx))
			return nil, ctx.Err()
		})(t.Context(), read)
	})
}
