package toolerr_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

func TestAdviceIsWrittenFromTheOutcome(t *testing.T) {
	const (
		wait    = "Wait 20 s, then call again."
		onlyIf  = "Only if it did not: wait 20 s, then call again."
		check   = "This call may have taken effect. Check whether it did before you repeat it."
		earlier = "An earlier step of this call may have taken effect. Check that before you repeat the call."
	)
	base := toolerr.New(toolerr.HTTP, "Busy.").WithTemporary(true).WithRetryAfter(20 * time.Second).
		WithInstructions("Mine.").WithWaitAdvice().WithOutcomeAdvice(true)
	for outcome, want := range map[toolerr.Outcome]struct {
		message, wire string
		steps         []string
		retryable     bool
	}{
		toolerr.OutcomeNotRun:  {"Busy. Nothing was done.", "", []string{wait, "Mine."}, true},
		toolerr.OutcomeFailed:  {"Busy.", "", []string{earlier, onlyIf, "Mine."}, false},
		toolerr.OutcomeUnknown: {"Busy.", "unknown", []string{check, onlyIf, "Mine."}, false},
	} {
		t.Run(outcome.String(), func(t *testing.T) {
			e := base.WithOutcome(outcome)
			text, err := json.Marshal(e)
			require.NoError(t, err)
			var wire struct{ Outcome string }
			require.NoError(t, json.Unmarshal(text, &wire))
			assert.Equal(t, want.wire, wire.Outcome)

			decoded := new(toolerr.ToolError)
			require.NoError(t, json.Unmarshal(text, decoded))
			putBack := e.WithMessage(e.Message()).WithInstructions(e.Instructions()...)
			for _, e := range []*toolerr.ToolError{e, decoded, putBack} {
				assert.Equal(t, outcome, e.Outcome())
				assert.Equal(t, want.message, e.Message())
				assert.Equal(t, want.steps, e.Instructions())
				assert.Equal(t, want.retryable, e.Retryable())
				assert.True(t, e.Temporary())
				assert.Equal(t, "Busy.\n1. Wait 5 s, then call again.\n2. Mine.", e.WithOutcomeAdvice(false).WithRetryAfter(5*time.Second).Error())
			}
		})
	}
}

func TestNoStepAfterACheckOrdersARepeat(t *testing.T) {
	own := func(steps ...string) *toolerr.ToolError {
		return toolerr.New(toolerr.HTTP, "m").WithInstructions(steps...)
	}
	for want, plain := range map[string]*toolerr.ToolError{
		"Only if it did not: correct the arguments, then call again.":                              toolerr.Standard(toolerr.Validation),
		"Only if it did not: ask the user to start it, then call again.":                           toolerr.Standard(toolerr.AppUnavailable),
		"Only if it did not: ask for less or in another way; if that fails, tell the user.":        toolerr.Standard(toolerr.Response),
		"Only if it did not: SKUs have six digits, so fix it, then call again.":                    own("SKUs have six digits, so fix it, then call again."),
		"Look in the outbox.|Only if it did not: sign in, then call again.":                        own("Look in the outbox.", "Sign in, then call again."),
		"Only if it did not: list_items has the id, then call again.":                              own("list_items has the id, then call again."),
		"Only if it did not: sign in, then call again.|Only if it did not: wait, then call again.": own("Sign in, then call again.", "Only if it did not: wait, then call again."),
		"Do not call again unless the user asks.":                                                  toolerr.Standard(toolerr.Aborted),
	} {
		e := plain.WithOutcomeUnknown(true).WithOutcomeAdvice(true)
		text, err := json.Marshal(e)
		require.NoError(t, err)
		decoded := new(toolerr.ToolError)
		require.NoError(t, json.Unmarshal(text, decoded))
		for _, e := range []*toolerr.ToolError{e, decoded, e.WithInstructions(e.Instructions()...)} {
			assert.Equal(t, want, strings.Join(e.Instructions()[1:], "|"))
			assert.Equal(t, plain.Instructions(), e.WithOutcomeUnknown(false).Instructions(), "the condition goes with the check")
		}
	}
}

func TestWithOutcomeUnknown(t *testing.T) {
	e := toolerr.New(toolerr.HTTP, "m")
	assert.Equal(t, toolerr.OutcomeUnknown, e.WithOutcome(toolerr.OutcomeNotRun).WithOutcomeUnknown(true).Outcome())
	assert.Equal(t, toolerr.OutcomeFailed, e.WithOutcomeUnknown(true).WithOutcomeUnknown(false).Outcome())
	assert.Equal(t, toolerr.OutcomeDone, e.WithOutcome(toolerr.OutcomeDone).WithOutcomeUnknown(false).Outcome())
	assert.Equal(t, toolerr.OutcomeUnknown, e.WithOutcome(200).Outcome())
}

func TestOutputAndAnEarlierResult(t *testing.T) {
	e := toolerr.New(toolerr.Script, "m").WithDetails("d").WithOutput("o").WithInstructions("i").WithOutcome(toolerr.OutcomeDone)
	assert.Equal(t, "m\nd\no\ni", e.Error())
	for _, attr := range e.LogValue().Group() {
		assert.NotEqual(t, "output", attr.Key)
	}
	for want, result := range map[string]toolerr.Result[int]{
		`{"success":false,"error":{"code":"SCRIPT_EXECUTION_ERROR","type":"script_error","message":"m","details":"d","output":"o","instructions":["i"],"retryable":false,"outcome":"done"}}`: toolerr.ResultOf(7, e),
		`{"success":false,"error":{"code":"ALREADY_DONE","type":"script_error","message":"m","details":"d","output":"o","instructions":["i"],"retryable":false,"outcome":"done"},"data":7}`:  toolerr.ResultOf(7, e.WithCode(toolerr.CodeAlreadyDone)),
	} {
		var read toolerr.Result[int]
		require.NoError(t, json.Unmarshal([]byte(want), &read))
		for _, r := range []toolerr.Result[int]{result, read} {
			got, err := r.MarshalJSON()
			require.NoError(t, err)
			assert.Equal(t, want, string(got))
		}
	}
}

// Version 1 of the stored form decodes, and is written back with nothing lost.
func TestVersion1Results(t *testing.T) {
	for _, stored := range []string{
		`{"code":"RATE_LIMITED","type":"rate-limit","message":"The service is throttling requests.","details":"HTTP 429","instructions":["Wait 20 s, then call again.","An earlier step of this call may have taken effect; check before you repeat it."],"retryable":true,"retry_after_ms":20000}`,
		`{"code":"HTTP_ERROR","type":"http","message":"The service failed while handling the request.","instructions":["This call may have taken effect. Check whether it did before you repeat it.","Only if it did not: wait a little, then call again."],"retryable":false,"outcome":"unknown"}`,
		`{"code":"APP_NOT_RUNNING","type":"app_unavailable","message":"m","instructions":["This call may have taken effect. Check whether it did before you repeat it.","Ask the user to start it, then call again."],"retryable":false,"outcome":"unknown"}`,
		`{"code":"CIRCUIT_OPEN","type":"rate-limit","message":"The service keeps failing, so calls are paused. Nothing was done.","instructions":["Wait 30 s, then call again."],"retryable":true,"retry_after_ms":30000}`,
		`{"code":"REPEATED_FAILURE","type":"rate-limit","message":"It was not run again. Nothing was done.","instructions":["Change the arguments."],"retryable":false,"retry_after_ms":60000}`,
		`{"code":"TIMEOUT","type":"timeout","message":"m","instructions":["If you call again, ask for less at once."],"retryable":false,"outcome":"unknown"}`,
		`{"code":"ITEM_NOT_FOUND","type":"not_found","message":"m","instructions":[""],"retryable":false}`,
	} {
		var e toolerr.ToolError
		require.NoError(t, json.Unmarshal([]byte(stored), &e))
		again, err := e.MarshalJSON()
		require.NoError(t, err)
		assert.Equal(t, stored, string(again))
		assert.NotContains(t, e.WithOutcomeAdvice(false).Error(), "This call may have", "the check still follows the outcome")
	}
}
