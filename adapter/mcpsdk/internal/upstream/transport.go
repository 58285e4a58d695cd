package upstream

import (
	"context"
	"io"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
)

// For returns the server that t leads to. No message from it may have more than limit bytes. A
// command's stdin and stdout are used through pipe.
//
// Of a command or an HTTP transport only the settings are used. The SDK's connections end at one
// bad or oversized message, and its HTTP one loses the GET stream and version header when wrapped.
func For(t mcp.Transport, limit int, pipe func(*os.File) io.ReadWriter) Server {
	switch t := t.(type) {
	case *mcp.CommandTransport:
		return newCommand(t, limit, pipe)
	case *mcp.StreamableClientTransport:
		return &endpoint{t, limit}
	}
	return transport{t, limit}
}

// FromSDK converts a message of the SDK's.
func FromSDK(message jsonrpc.Message, limit int) (*wire.Message, error) {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return nil, err
	}
	frame := wire.Frame{Limit: limit}
	_, _ = frame.Write(data)
	messages, _ := frame.Messages()
	if len(messages) == 0 {
		return nil, os.ErrInvalid
	}
	return messages[0], nil
}

// transport is any other transport. It comes back only if it can connect a second time.
type transport struct {
	mcp.Transport
	limit int
}

func (transport) Secrets() []string { return nil }

type connection struct {
	*queue
	cancel context.CancelFunc
}

func (c connection) Close() { c.cancel() }

func (t transport) Dial(ctx context.Context, events Events) (Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	conn, err := t.Connect(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	c := connection{newQueue(), cancel}
	var running sync.WaitGroup
	running.Go(func() {
		<-ctx.Done()
		c.end()
		_ = conn.Close()
	})
	running.Go(func() {
		defer cancel()
		_ = c.drain(func(o *Outgoing) error { // the reader reports a broken connection
			message, err := jsonrpc.DecodeMessage(o.JSON())
			if err != nil {
				events.Failed(o.ID, err)
				return nil
			}
			return conn.Write(context.WithoutCancel(o.Context), message)
		})
	})
	go func() {
		message, err := conn.Read(ctx)
		for ; err == nil; message, err = conn.Read(ctx) {
			if m, err := FromSDK(message, t.limit); err == nil {
				events.Received(m, nil)
			}
		}
		cancel()
		running.Wait()
		events.Closed(err)
	}()
	return c, nil
}
