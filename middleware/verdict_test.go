package middleware_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/errors/redact"
	mw "github.com/toolpipe/toolpipe/middleware"
)

// countedError counts how often its text is read.
type countedError struct {
	text  string
	reads *atomic.Int32
}

func (c countedError) Error() string { c.reads.Add(1); return c.text }

// inspecting is a user's layer that shows each verdict to see, and changes nothing.
func inspecting(see func(mw.Verdict)) mw.Middleware {
	return func(next mw.Handler) mw.Handler {
		return func(ctx context.Context, call mw.Call) (any, error) {
			v, err := next(ctx, call)
			see(mw.Inspect(ctx, call, v, err))
			return v, err
		}
	}
}

// everyLayer is the documented stack, with a log that is switched off.
func everyLayer(inner ...mw.Middleware) mw.Middleware {
	return mw.Chain(append([]mw.Middleware{
		mw.Log(mw.LogTo(slog.New(slog.DiscardHandler))), mw.Default(), mw.LoopGuard(), mw.LimitOutput(1000), mw.Once(),
		mw.Fallback(returns("spare", nil), toolerr.Image), mw.Breaker(), mw.Concurrency(4), mw.RateLimit(100, 100), mw.Cooldown(),
		inspecting(func(mw.Verdict) {}),
	}, inner...)...)
}

func TestAFailureIsClassifiedOnce(t *testing.T) {
	for _, text := range []string{"something odd", "POST https://api.test/c: status code 502"} {
		bubble(t, text, func(t *testing.T) {
			reads := func(m mw.Middleware) int32 {
				err := countedError{text, new(atomic.Int32)}
				_, got := tool(m, "post", mw.MayWrite, returns(nil, err))(mw.WithSession(t.Context(), "s"), mw.Call{})
				require.ErrorIs(t, got, err)
				return err.reads.Load()
			}
			alone := countedError{text, new(atomic.Int32)}
			require.Error(t, classify.Error(alone))
			require.Positive(t, alone.reads.Load())
			assert.Equal(t, alone.reads.Load(), reads(everyLayer()))
			assert.Equal(t, alone.reads.Load(), reads(everyLayer(mw.Categorize(), mw.Retry(), mw.Deadline(time.Second), mw.Recover())))
		})
	}
}

// countedErrors cannot be compared with ==, like the list of errors that a validator returns.
type countedErrors []countedError

func (c countedErrors) Error() string { return c[0].Error() }

func TestAListOfErrorsIsClassifiedOnce(t *testing.T) {
	reads := func(m mw.Middleware) int32 {
		err := countedErrors{{"something odd", new(atomic.Int32)}}
		require.Error(t, errOf(tool(m, "post", mw.MayWrite, returns(nil, err))(t.Context(), mw.Call{})))
		return err[0].reads.Load()
	}
	assert.Equal(t, reads(mw.Categorize()), reads(everyLayer()))
}

// A word becomes a secret as soon as the failure has been redacted, so a second redaction would show.
func TestAFailureIsRedactedOnce(t *testing.T) {
	for name, fail := range map[string]func(text string) error{
		"plain":      errors.New,
		"a reply":    func(text string) error { return classify.HTTP(502, nil, []byte(text)) },
		"deliberate": func(text string) error { return errReset.WithDetails(text) },
	} {
		bubble(t, name, func(t *testing.T) {
			word := "word" + rand.Text()[:10]
			register := inspecting(func(mw.Verdict) { redact.Register(word) })
			_, err := tool(everyLayer(register), "post", mw.MayWrite, returns(nil, fail(word+" at /?api_key=hunter2hunter2")))(mw.WithSession(t.Context(), "s"), mw.Call{})
			assert.ErrorContains(t, err, word)
			assert.NotContains(t, err.Error(), "hunter2")
		})
	}
}

func TestTextThatALayerAddsIsRedacted(t *testing.T) {
	adds := func(next mw.Handler) mw.Handler {
		return func(ctx context.Context, call mw.Call) (any, error) {
			v, err := next(ctx, call)
			return nil, mw.Inspect(ctx, call, v, err).Err.WithDetails("at /?api_key=hunter2hunter2")
		}
	}
	_, err := mw.Chain(mw.Default(), adds)(returns(nil, errMissing))(t.Context(), read)
	assert.Equal(t, "at /?api_key=[REDACTED]", failed(t, err, toolerr.NotFound).Details())
}

func TestInspect(t *testing.T) {
	for name, tt := range map[string]struct {
		v                           any
		err                         error
		fails, refused, interrupted bool
		outcome                     toolerr.Outcome
	}{
		"success":       {v: "ok"},
		"a question":    {v: mw.Interrupt{Value: "sure?"}, interrupted: true},
		"failed result": {v: toolerr.ResultOf(0, errMissing), fails: true},
		"reset":         {err: fmt.Errorf("x: %w", errReset), fails: true, outcome: toolerr.OutcomeUnknown},
		"refusal":       {err: mw.Refuse("MINE", "No.", time.Second), fails: true, refused: true, outcome: toolerr.OutcomeNotRun},
		"wrapped refusal": {
			err: fmt.Errorf("quota: %w", mw.Refuse("MINE", "No.", time.Second)), fails: true, refused: true, outcome: toolerr.OutcomeNotRun,
		},
		"a refusal beside a reset": {
			err: errors.Join(mw.Refuse("MINE", "No.", time.Second), errReset), fails: true, refused: true, outcome: toolerr.OutcomeUnknown,
		},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := mw.Inspect(t.Context(), write, tt.v, tt.err)
			require.Equal(t, tt.fails, verdict.Err != nil)
			assert.Equal(t, tt.refused, verdict.Refused)
			assert.Equal(t, tt.interrupted, verdict.Interrupted)
			if tt.fails {
				assert.Equal(t, tt.outcome, verdict.Err.Outcome())
			}
		})
	}
}

func TestAWriteThatRanIsNotRetryable(t *testing.T) {
	const check = "An earlier step of this call may have taken effect. Check that before you repeat the call."
	unavailable := classify.HTTP(503, nil, nil).WithRetryAfter(time.Hour)
	for name, tt := range map[string]struct {
		layer     mw.Middleware
		effect    mw.Effect
		retryable bool
		steps     []string
	}{
		"a write":                {mw.Default(), mw.MayWrite, false, []string{check, "Only if it did not: wait 60 min, then call again."}},
		"a write, Retry inside":  {mw.Chain(mw.Default(), mw.Retry()), mw.MayWrite, true, []string{"Wait 60 min, then call again."}},
		"a write, Retry outside": {mw.Chain(mw.Retry(), mw.Default()), mw.MayWrite, true, []string{"Wait 60 min, then call again."}},
		"a read":                 {mw.Default(), mw.ReadOnly, true, []string{"Wait 60 min, then call again."}},
	} {
		bubble(t, name, func(t *testing.T) {
			_, err := tool(tt.layer, "post", tt.effect, returns(nil, unavailable))(t.Context(), mw.Call{})
			sent := failed(t, err, toolerr.HTTP)
			wire, _ := json.Marshal(sent)
			decoded := new(toolerr.ToolError)
			require.NoError(t, json.Unmarshal(wire, decoded))
			for _, e := range []*toolerr.ToolError{sent, decoded} {
				assert.Equal(t, tt.retryable, e.Retryable())
				assert.Equal(t, tt.steps, e.Instructions())
				assert.True(t, e.Temporary())
				assert.Equal(t, time.Hour, e.RetryAfter())
			}

			_, err = tool(mw.Default(), "outer", mw.MayWrite, returns(nil, sent))(t.Context(), mw.Call{})
			assert.False(t, failed(t, err, toolerr.HTTP).Retryable(), "the inner author's word is not the outer one's")
		})
	}
}

func TestAResultThatCannotBeEncodedFailsInsideTheLayers(t *testing.T) {
	for effect, want := range map[mw.Effect]toolerr.Outcome{mw.MayWrite: toolerr.OutcomeDone, mw.Idempotent: toolerr.OutcomeDone, mw.ReadOnly: toolerr.OutcomeFailed} {
		log := captureLog(t)
		var seen mw.Verdict
		_, err := mw.Entry{
			Layers:  mw.Chain(mw.Log(), mw.Default(), inspecting(func(v mw.Verdict) { seen = v })),
			Handler: returns(math.NaN(), nil),
			Check:   func(_ context.Context, v any) error { return errOf(toolerr.Encode(v)) },
		}.Build()(t.Context(), mw.Call{Tool: "post", Effect: effect})
		assert.Equal(t, want, failed(t, err, toolerr.Unexpected).Outcome())
		require.NotNil(t, seen.Err)
		assert.Equal(t, want, seen.Err.Outcome())
		assert.Contains(t, log.String(), `"level":"ERROR"`)
	}
}
