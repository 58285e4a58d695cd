package mcpsdk_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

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

func TestProxyKeepsTheHostsIDOnlyWhereItCannotBeMistaken(t *testing.T) {
	t.Parallel()
	h := proxied(t, commandChain())
	for n, c := range []struct {
		id   string
		kept bool
	}{{"10", true}, {"10", false}, {"9", false}, {"11.5", false}, {`"12"`, false}, {"9007199254740993", false}, {"12", true}} {
		request := `{"id":` + c.id + `, "jsonrpc":"2.0","method":"tools/call","params":` + callOf("read", steps(says("found"))) + `}`
		h.send(request)
		assert.Equal(t, c.id, string(h.next().ID))
		assert.Equal(t, c.kept, h.lines("tools/call")[n] == request, c.id)
	}
}

func TestProxyRepeatsACallUnderANewID(t *testing.T) {
	t.Parallel()
	h := proxied(t, commandChain())
	answer := h.ask("tools/call", callOf("read", steps(fails("503 Service Unavailable")), steps(says("found"))))
	assert.Equal(t, "found", allText(h.resultIn(answer)))
	sent := h.lines("tools/call")
	assert.NotEqual(t, parseRPC(sent[0]).ID, parseRPC(sent[1]).ID)
}

func TestProxyDoesNotTakeALateAnswerForThatOfAReusedID(t *testing.T) {
	t.Parallel()
	const late = `{"jsonrpc":"2.0","id":50,"result":{"content":[{"type":"text","text":"late"}]}}`
	for _, methods := range [][2]string{{"tools/call", "tools/call"}, {"tools/call", "x/other"}, {"x/other", "tools/call"}} {
		h := proxied(t, commandChain())
		h.send(`{"jsonrpc":"2.0","id":50,"method":"` + methods[0] + `","params":` + callOf("read", steps(stepSleep+"1h")) + `}`)
		eventually(t, func() bool { return len(h.lines(`"id":50`)) == 1 })
		h.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":50}}`)
		eventually(t, func() bool { return len(h.lines("notifications/cancelled")) == 1 })
		h.send(`{"jsonrpc":"2.0","id":50,"method":"` + methods[1] + `","params":` + callOf("write", steps(late, says("its own"))) + `}`)
		assert.Equal(t, "its own", allText(h.resultIn(h.next())), methods)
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

func TestProxyKeepsTheOrderOfLongAndShortMessages(t *testing.T) {
	t.Parallel()
	h := proxied(t, commandChain())
	var sent []string
	for n := range 200 {
		sent = append(sent, fmt.Sprintf(`{"jsonrpc":"2.0","method":"x/note","params":{"n":%d,"pad":"%s"}}`, n, strings.Repeat("x", []int{0, 3000, 90_000}[n%3])))
		h.send(sent[n])
	}
	h.ask("ping", `{}`)
	assert.True(t, slices.Equal(sent, h.lines("x/note")))
}
