package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
)

// TooLargeError is the flaw of a message over the limit.
type TooLargeError struct{ Size, Limit int }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("the message has %d bytes, and the limit is %d", e.Size, e.Limit)
}

var errMalformed = errors.New("the message is not valid JSON")

// Frame collects a line, an event or a body. Past its limit it keeps only an outline, from which
// the id can still be read, wherever it stands.
type Frame struct {
	Limit int

	size    int
	data    []byte
	outline outline
}

// Write never fails.
func (f *Frame) Write(p []byte) (int, error) {
	if f.size += len(p); f.size <= f.Limit {
		f.data = append(f.data, p...)
	} else {
		f.outline.add(f.data)
		f.outline.add(p)
		f.data = nil
	}
	return len(p), nil
}

// Text returns what was written, or its outline if that was too much.
func (f *Frame) Text() []byte {
	if f.size > f.Limit {
		return f.outline.data
	}
	return f.data
}

// Messages returns the frame's message, or those of its batch. It returns none for other text.
func (f *Frame) Messages() (messages []*Message, batch bool) {
	data := bytes.TrimSpace(bytes.TrimPrefix(f.Text(), []byte("\uFEFF")))
	if f.size > f.Limit {
		return flawed(data, TooLargeError{f.size, f.Limit}), false
	}
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 { // in JSON, only ever white space
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\n"), nil), []byte("\r"), nil)
	}
	if m := parse(data); m != nil {
		return []*Message{m}, false
	}
	for _, item := range Items(data) {
		if m := parse(item); m != nil {
			messages = append(messages, m)
		}
	}
	if messages != nil {
		return messages, true
	}
	var o outline // Python writes NaN, and the call that waits for this should not wait in vain
	o.add(data)
	return flawed(o.data, errMalformed), false
}

func flawed(outline []byte, flaw error) []*Message {
	m := parse(outline)
	if m == nil {
		return nil
	}
	return []*Message{{ID: m.ID, Method: m.Method, Flaw: flaw}}
}

// outline keeps the top level of a JSON object, with every object and array in it left empty.
type outline struct {
	data            []byte
	depth           int
	quoted, escaped bool
}

const maxOutline = 4 << 10

func (o *outline) add(p []byte) {
	for _, b := range p {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.quoted, o.escaped = b != '"', b == '\\'
		case b == '"':
			o.quoted = true
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.data) < maxOutline {
			o.data = append(o.data, b)
		}
	}
}

// NewReader buffers r with room for all that a pipe holds.
func NewReader(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

// ReadLine reads the next line of stdio. It first lets the last one be dealt with, which would
// otherwise wait for a read that finds nothing yet.
func ReadLine(r *bufio.Reader, limit int) (*Frame, error) {
	if r.Buffered() == 0 {
		runtime.Gosched()
	}
	frame := &Frame{Limit: limit}
	err := CopyLine(frame, r)
	frame.data = append(frame.data, '\n') // see [Line]
	return frame, err
}

// CopyLine copies a line of any length to w, without its "\n". The last line needs none.
func CopyLine(w io.Writer, r *bufio.Reader) error {
	for copied := false; ; copied = true {
		part, err := r.ReadSlice('\n')
		_, _ = w.Write(bytes.TrimSuffix(part, []byte("\n"))) // frames and buffers do not fail
		if errors.Is(err, io.EOF) && (copied || len(part) > 0) {
			return nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// Line encodes m for stdio. A message that came as a line, and has not changed, is not copied.
func Line(m *Message) []byte {
	switch n := len(m.data); {
	case m.data == nil:
		return append(m.JSON(), '\n')
	case bytes.HasPrefix(m.data[n:cap(m.data)], []byte("\n")):
		return m.data[:n+1]
	default:
		return append(m.data[:n:n], '\n')
	}
}
