package mcpsdk_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk"
	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/middleware"
)

func TestProxyKeepsTheOrderOfCallsThatComeTogether(t *testing.T) {
	h := proxied(t, commandChain())
	var lines []string
	for n := range 8 {
		lines = append(lines, fmt.Sprintf(`{"jsonrpc":"2.0","id":"%d","method":"tools/call","params":{"name":%q,"arguments":{"n":%[1]d}}}`,
			n, []string{"write", "read"}[n%2]))
	}
	h.send(strings.Join(lines, "\n"))
	for range lines {
		h.next()
	}
	assert.Equal(t, len(lines), h.calls())
	for n, line := range h.lines("tools/call") {
		assert.Contains(t, line, fmt.Sprintf(`{"n":%d}`, n))
	}
}

func TestProxyLetsCallsPassOneThatALayerHolds(t *testing.T) {
	t.Parallel()
	hold := func(middleware.Handler) middleware.Handler {
		return func(ctx context.Context, _ middleware.Call) (any, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
	}
	h := proxied(t, middleware.When(func(call middleware.Call) bool { return call.Tool == "write" }, hold))
	h.start("tools/call", callOf("write"))
	assert.Equal(t, "found", allText(h.call("read", says("found"))))
}

func TestProxyCancelsTheRightOneOfTwoLargeIDs(t *testing.T) {
	t.Parallel()
	h := proxied(t, commandChain())
	const call = `{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":%s}`
	h.send(fmt.Sprintf(call, "9007199254740992", callOf("read", steps(stepSleep+"1h"))))
	h.send(fmt.Sprintf(call, "9007199254740993", callOf("read", steps(`{"jsonrpc":"2.0","id":"q","method":"ping"}`, stepAwait, says("found")))))
	assert.Equal(t, "ping", h.next().Method)
	h.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9007199254740992}}`)
	h.send(`{"jsonrpc":"2.0","id":"q","result":{}}`)
	assert.Equal(t, "9007199254740993", string(h.next().ID))
	assert.Empty(t, h.leave())
}

func TestProxyMovesATimeLimitOnlyForAHostThatCanBeAsked(t *testing.T) {
	t.Parallel()
	tellsIfItMoves := func(middleware.Handler) middleware.Handler {
		return func(ctx context.Context, _ middleware.Call) (any, error) {
			ceiling, _ := ctx.Deadline()
			limit, _ := middleware.TimeLimit(ctx)
			return ceiling.After(limit), nil
		}
	}
	for capability, moves := range map[string]string{"elicitation": "true", "sampling": "true", "roots": "false"} {
		h := proxyTo(t, nil, middleware.Chain(commandChain(), tellsIfItMoves))
		h.ask("initialize", strings.Replace(hello, "elicitation", capability, 1))
		assert.Equal(t, moves, allText(h.resultIn(h.ask("tools/call", `{"name":"read"}`))), capability)
	}
}

func TestProxyKeepsTheHostsIDForAFirstAttemptOnly(t *testing.T) {
	t.Parallel()
	h := proxied(t, commandChain())
	request := `{"id":"a", "jsonrpc":"2.0","method":"tools/call","params":` + callOf("read", steps(fails("503 Service Unavailable")), steps(says("found"))) + `}`
	h.send(request)
	answer := h.next()
	assert.Equal(t, `"a"`, string(answer.ID))
	assert.Equal(t, "found", allText(h.resultIn(answer)))
	sent := h.lines("tools/call")
	assert.Equal(t, request, sent[0])
	assert.NotEqual(t, `"a"`, string(parseRPC(sent[1]).ID))
}

func TestProxyDoesNotTakeALateAnswerForThatOfAReusedID(t *testing.T) {
	t.Parallel()
	const late = `{"jsonrpc":"2.0","id":"a","result":{"content":[{"type":"text","text":"late"}]}}`
	for _, method := range []string{"tools/call", "x/other"} {
		h := proxied(t, commandChain(), mcpsdk.ToolTimeout("read", 50*time.Millisecond))
		h.send(`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":` + callOf("read", steps(stepSleep+"1h")) + `}`)
		assert.Equal(t, toolerr.Timeout, leadingFailure(t, h.resultIn(h.next())).Category())
		h.send(`{"jsonrpc":"2.0","id":"a","method":"` + method + `","params":` + callOf("write", steps(late, says("its own"))) + `}`)
		assert.Equal(t, "its own", allText(h.resultIn(h.next())), method)
	}
}

func TestProxyLetsAWriteRunOnThatIsCancelledAfterItsAnswer(t *testing.T) {
	t.Parallel()
	h := proxied(t, commandChain(middleware.DefaultTimeout(200*time.Millisecond)))
	answer := h.ask("tools/call", callOf("write", steps(stepSleep+"1h")))
	assert.Equal(t, toolerr.Timeout, leadingFailure(t, h.resultIn(answer)).Category())
	h.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + string(answer.ID) + `}}`)
	h.ask("ping", `{}`)
	assert.Empty(t, h.lines("notifications/cancelled"))
}
