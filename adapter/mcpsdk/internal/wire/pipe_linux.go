package wire

import (
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Quick returns f with cheaper reads and writes of short lines. After each pause, an ordinary system
// call wakes the runtime's monitor thread, which costs a proxy an eighth of its time. A call that the
// kernel promises not to wait in can do without that thread.
//
// The monitor also interrupts long computations, and looks for other input meanwhile. So this is only
// for a program that does little with a short line. A long line, or a flood, is read in the ordinary way.
func Quick(f *os.File) io.ReadWriter {
	conn, err := f.SyscallConn()
	if err != nil {
		return f
	}
	return &quickFile{file: f, conn: conn, read: newAttempt(unix.SYS_PREADV2, true), write: newAttempt(unix.SYS_PWRITEV2, false)}
}

// pipeBuf is the size of a short line. A pipe takes up to this much whole or not at all.
const pipeBuf = 4096

// quickFile takes one Read and one Write at a time.
type quickFile struct {
	file        *os.File
	conn        syscall.RawConn
	read, write *attempt
	busy        bool // the last read was long, or ended inside a line
}

// Read leaves to the file what is not a plain success: its end, an error, or a kernel without RWF_NOWAIT.
func (q *quickFile) Read(p []byte) (n int, err error) {
	if !q.busy {
		n = q.read.move(q.conn.Read, p)
	}
	if n == 0 {
		n, err = q.file.Read(p)
	}
	q.busy = n >= pipeBuf || n > 0 && p[n-1] != '\n'
	return n, err
}

// Write leaves to the file what does not go out at once.
func (q *quickFile) Write(p []byte) (int, error) {
	n := q.write.move(q.conn.Write, p)
	if n == len(p) {
		return n, nil
	}
	rest, err := q.file.Write(p[n:])
	return n + rest, err
}

// TryWrite writes a short line to a pipe that has room for it, and otherwise nothing. It never waits.
func (q *quickFile) TryWrite(line []byte) bool {
	return len(line) <= pipeBuf && q.write.move(q.conn.Write, line) > 0
}

// attempt is the system call preadv2 or pwritev2, with the flag RWF_NOWAIT. It cannot block, even if
// another process that shares the pipe has changed its mode.
type attempt struct {
	call   func(fd uintptr) (done bool) // made once, since it would be allocated for each line
	buffer unix.Iovec
	moved  int
}

func newAttempt(trap uintptr, awaitReady bool) *attempt {
	const currentOffset = ^uintptr(0) // -1, in both halves
	a := &attempt{}
	a.call = func(fd uintptr) bool {
		n, _, errno := unix.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(&a.buffer)), 1, currentOffset, currentOffset, unix.RWF_NOWAIT)
		if errno == 0 {
			a.moved = int(n)
		}
		return errno != unix.EAGAIN || !awaitReady
	}
	return a
}

// move returns how many bytes of p were moved, or 0 after any failure.
func (a *attempt) move(withFD func(func(fd uintptr) bool) error, p []byte) int {
	a.buffer.Base, a.moved = unsafe.SliceData(p), 0
	a.buffer.SetLen(len(p))
	_ = withFD(a.call) // the file's own method will meet the error again
	a.buffer.Base = nil
	return a.moved
}
