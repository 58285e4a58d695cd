package adapter_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/toolpipe/toolpipe/adapter"
	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/middleware"
)

// failWith runs a tool that always fails with err, and returns what the model gets.
func failWith(m middleware.Middleware, effect middleware.Effect, err error) (e *toolerr.ToolError, runs int) {
	e, _ = adapter.Run(context.Background(), adapter.New(m, adapter.Results{}), adapter.Request{
		Tool: "tool", Effect: effect,
		Attempt: func(context.Context, json.RawMessage, bool) (any, error) { runs++; return nil, err },
	}, adapter.Answer[*toolerr.ToolError]{
		Failure: func(e *toolerr.ToolError, _ **toolerr.ToolError) (*toolerr.ToolError, error) { return e, nil },
	})
	return e, runs
}

func TestStockAdviceGivesWay(t *testing.T) {
	for _, c := range []struct {
		err     error
		advised bool
		runs    int
	}{
		{adapter.Reported("The ledger is frozen for the audit."), false, 1},
		{adapter.Reported(""), false, 1},
		{adapter.Reported("A deploy is under way. Stop and wait for the operator."), false, 1},
		{adapter.Reported("401 Unauthorized. Call the login tool first, then try again."), false, 1},
		{adapter.Reported("403 Forbidden: please request access with request_access"), false, 1},
		{adapter.Reported("Order not found. Do not search for it; tell the user."), false, 1},
		{adapter.Reported("Rate limit exceeded. Do NOT retry, or the account will be locked."), false, 1},
		{adapter.Reported(`{"error":"503 Service Unavailable","hint":"You must not try again today"}`), false, 1},
		{errors.New("the ledger is frozen; do not change the call, ask the user"), false, 1},

		{adapter.Reported("401 Unauthorized. Please check your API key."), true, 1},
		{adapter.Reported("401 Unauthorized. Do not retry; contact your admin."), true, 1},
		{adapter.Reported("429: You exceeded your current quota. Please add credit and try again."), true, 1},
		{errors.New("the ledger is odd"), true, 1},
		{adapter.Reported("Order 7: not found"), true, 1},
		{adapter.Reported("call failed: open notes.txt: no such file or directory"), true, 1},
		{adapter.Reported("Rate limit exceeded. Please try again later."), true, 3},
		{adapter.Reported(`503 Service Unavailable for the issue "why we do not retry"`), true, 3},
		{toolerr.NewValidation("date", "use the form 2006-01-02"), true, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			e, runs := failWith(middleware.Default(), middleware.ReadOnly, c.err)
			assert.Equal(t, c.advised, len(e.Instructions()) > 0, e)
			assert.Equal(t, c.runs, runs, e)
			assert.Equal(t, c.runs > 1, e.Retryable(), e)
		})
	}
}

func TestOtherAdviceStays(t *testing.T) {
	e, _ := failWith(middleware.Default(), middleware.MayWrite, adapter.Reported("502 Bad Gateway. Do not retry."))
	assert.True(t, e.OutcomeUnknown())
	assert.Equal(t, []string{"This call may have taken effect. Check whether it did before you repeat it."}, e.Instructions())

	e, _ = failWith(middleware.Default(), middleware.MayWrite, adapter.Reported("The order was created, but its date is invalid. Call set_date first."))
	assert.Equal(t, []string{"This call may have taken effect. Check whether it did before you repeat it."}, e.Instructions())

	for _, err := range []error{toolerr.Standard(toolerr.Response), errors.New("the label already exists")} {
		inner, _ := failWith(middleware.Default(), middleware.MayWrite, err)
		e, _ = failWith(middleware.Default(), middleware.MayWrite, adapter.Reported(adapter.FailureText(inner)))
		assert.Equal(t, inner.Error(), e.Error(), "a second pipeline knows the advice as its own")
	}

	inner, _ := failWith(middleware.Default(), middleware.MayWrite, toolerr.Standard(toolerr.Response).WithInstructions("Send fewer rows, then call again."))
	assert.ErrorContains(t, adapter.Reported(adapter.FailureText(inner)), "The tool adds: Only if it did not: send fewer rows")

	rule := func(err error) *toolerr.ToolError {
		return toolerr.New(toolerr.Auth, err.Error()).WithInstructions("Call sign_in.")
	}
	e, _ = failWith(middleware.Categorize(rule), middleware.ReadOnly, adapter.Reported("401 Unauthorized. Please sign in again."))
	assert.Equal(t, []string{"Call sign_in."}, e.Instructions())
}

func TestCallersHaveDifferentNames(t *testing.T) {
	names := map[string]bool{adapter.Connection("a", true): true, adapter.Connection("a", false): true}
	for _, c := range []struct{ user, id string }{
		{"a", ""}, {"", "a"}, {"a", "b"}, {"a/b", ""}, {"b", "b"}, {"", "user:a"}, {"", "user:a/b"},
		{"", "session:user:a"}, {"", adapter.Connection("a", true)}, {"", adapter.Connection("a", false)},
	} {
		name := adapter.Caller(middleware.WithSession(t.Context(), c.id), c.user)
		assert.NotContains(t, names, name, c)
		names[name] = true
	}
	assert.Empty(t, adapter.Caller(t.Context(), ""))
}
