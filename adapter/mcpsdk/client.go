package mcpsdk

import (
	"context"
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/relay"
	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/upstream"
	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
	"github.com/toolpipe/toolpipe/middleware"
)

// ProtectClient runs every tool call of an MCP client through m:
//
//	session, err := client.Connect(ctx, mcpsdk.ProtectClient(transport, middleware.Default()), nil)
//
// An error result, a protocol error and a failure of the transport all reach the caller as an
// isError result that starts with the JSON failure, which [mcp.ClientSession.CallTool] returns with
// a nil error. The effect comes from the tool's annotations. Everything but tool calls passes unchanged.
//
// The server of a [mcp.CommandTransport] is started again when it dies or hangs, and the session of
// a [mcp.StreamableClientTransport] is renewed when it expires. Any other transport is asked to
// connect again. A message may have 16 MiB, unless [MaxResultBytes] says otherwise.
//
// Layers get the arguments as a json.RawMessage, and the result as a [RawResult].
func ProtectClient(t mcp.Transport, m middleware.Middleware, options ...Option) mcp.Transport {
	calls := newCaller(m, mcp.DefaultMaxLineLength, options)
	return &clientTransport{upstream.For(t, calls.limit, func(f *os.File) io.ReadWriter { return f }), calls}
}

type clientTransport struct {
	server upstream.Server
	calls  *caller
}

func (t *clientTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	c := &clientConnection{limit: t.calls.limit, incoming: make(chan jsonrpc.Message)}
	c.open, c.stop = context.WithCancel(context.Background())
	c.relay = relay.New(ctx, t.server, t.calls.handler(), c.deliver)
	return c, nil
}

// clientConnection makes the SDK's client the host of a relay.
type clientConnection struct {
	relay    *relay.Relay
	limit    int
	incoming chan jsonrpc.Message
	open     context.Context
	stop     context.CancelFunc
}

func (c *clientConnection) deliver(m *wire.Message) {
	message, err := jsonrpc.DecodeMessage(m.JSON())
	if err != nil && m.Method == "" {
		message, err = jsonrpc.DecodeMessage(wire.Failure(m.ID, jsonrpc.CodeInternalError, "The server's response is malformed: "+err.Error()).JSON())
	}
	if err != nil {
		return // it would end the session, and nothing waits for it
	}
	select {
	case c.incoming <- message:
	case <-c.open.Done():
	}
}

func (c *clientConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.open.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Write gets the context of CallTool, so layers see its values and its deadline.
func (c *clientConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if c.open.Err() != nil {
		return mcp.ErrConnectionClosed
	}
	m, err := upstream.FromSDK(message, c.limit)
	if err == nil {
		c.relay.FromHost(ctx, m)
	}
	return err
}

func (c *clientConnection) Close() error {
	c.stop()
	c.relay.Close()
	return nil
}

// SessionID is empty, since the server's session may be replaced at any time.
func (*clientConnection) SessionID() string { return "" }
