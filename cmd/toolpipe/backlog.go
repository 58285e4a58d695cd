package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"
)

// backlog writes the log, and the server's stderr, in the background. Some hosts never read stderr,
// and a full pipe must not hold up the calls.
type backlog struct {
	out  io.Writer
	text bytes.Buffer // what the entries write to, during drain

	mu            sync.Mutex
	entries       []func()
	size, dropped int
	written       chan struct{} // set from the first entry until all are written
}

const (
	maxBacklog = 1 << 20
	recordSize = 200 // about
	// gather is how long entries collect before they are written, so that no call waits for its own.
	gather = 100 * time.Millisecond
)

func (b *backlog) Write(p []byte) (int, error) {
	p = bytes.Clone(p)
	b.add(len(p), func() { b.text.Write(p) })
	return len(p), nil
}

func (b *backlog) logger() *slog.Logger { return slog.New(later{slog.NewTextHandler(&b.text, nil), b}) }

// later is a handler that formats its records only when the backlog is written.
type later struct {
	slog.Handler
	*backlog
}

// Handle keeps no context, which would keep the call's arguments and result.
func (h later) Handle(_ context.Context, r slog.Record) error {
	h.add(recordSize, func() { _ = h.Handler.Handle(context.Background(), r) }) // a buffer takes anything
	return nil
}

func (h later) WithAttrs(attrs []slog.Attr) slog.Handler {
	return later{h.Handler.WithAttrs(attrs), h.backlog}
}
func (h later) WithGroup(name string) slog.Handler {
	return later{h.Handler.WithGroup(name), h.backlog}
}

func (b *backlog) add(size int, entry func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size < maxBacklog {
		b.entries, b.size = append(b.entries, entry), b.size+size
	} else {
		b.dropped++
	}
	if b.written == nil {
		b.written = make(chan struct{})
		time.AfterFunc(gather, b.drain)
	}
}

func (b *backlog) drain() {
	b.mu.Lock()
	entries, dropped := b.entries, b.dropped
	b.entries, b.size, b.dropped = nil, 0, 0
	b.mu.Unlock()

	for _, entry := range entries {
		entry()
	}
	if dropped > 0 {
		fmt.Fprintf(&b.text, "\ntoolpipe: %d entries of the log were dropped, because stderr took them too slowly\n", dropped)
	}
	_, _ = b.text.WriteTo(b.out)
	b.text.Reset()

	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.entries) > 0 {
		time.AfterFunc(gather, b.drain)
		return
	}
	close(b.written)
	b.written = nil
}

// flush waits a second at most for the rest to be written.
func (b *backlog) flush() {
	b.mu.Lock()
	written := b.written
	b.mu.Unlock()
	if written != nil {
		select {
		case <-written:
		case <-time.After(time.Second):
		}
	}
}
