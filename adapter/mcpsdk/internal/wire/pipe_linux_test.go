package wire_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
)

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func TestQuickCarriesEveryByte(t *testing.T) {
	lines := []string{"short\n", strings.Repeat("long ", 300_000) + "\n", "short again\n", "no end"}
	for name, open := range map[string]func(*testing.T) (r, w *os.File){
		"a pipe": pipe,
		"a pipe that has been made blocking": func(t *testing.T) (r, w *os.File) {
			r, w = pipe(t)
			require.NoError(t, syscall.SetNonblock(int(r.Fd()), false))
			require.NoError(t, syscall.SetNonblock(int(w.Fd()), false))
			return r, w
		},
		"a socket that Go does not poll": func(t *testing.T) (r, w *os.File) {
			fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
			require.NoError(t, err)
			return os.NewFile(uintptr(fds[0]), "r"), os.NewFile(uintptr(fds[1]), "w")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, w := open(t)
			defer r.Close()
			go func() { writeAll(t, w, lines) }()
			got, err := io.ReadAll(wire.Quick(r))
			require.NoError(t, err)
			assert.Equal(t, strings.Join(lines, ""), string(got))
		})
	}
	t.Run("a file", func(t *testing.T) {
		w, err := os.Create(filepath.Join(t.TempDir(), "lines"))
		require.NoError(t, err)
		writeAll(t, w, lines)
		r, err := os.Open(w.Name())
		require.NoError(t, err)
		defer r.Close()
		got, err := io.ReadAll(wire.Quick(r))
		require.NoError(t, err)
		assert.Equal(t, strings.Join(lines, ""), string(got))
	})
}

func writeAll(t *testing.T, f *os.File, lines []string) {
	defer f.Close()
	w := wire.Quick(f)
	for _, line := range lines {
		n, err := w.Write([]byte(line))
		assert.NoError(t, err)
		assert.Equal(t, len(line), n)
	}
}

func TestQuickFailsAsTheFileDoes(t *testing.T) {
	r, w := pipe(t)
	require.NoError(t, r.SetReadDeadline(time.Now().Add(time.Millisecond)))
	_, err := wire.Quick(r).Read(make([]byte, 1))
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)

	require.NoError(t, r.Close())
	_, err = wire.Quick(r).Read(make([]byte, 1))
	assert.ErrorIs(t, err, os.ErrClosed)
	n, err := wire.Quick(w).Write([]byte("line\n"))
	assert.ErrorIs(t, err, syscall.EPIPE)
	assert.Zero(t, n)
}

func TestTryWriteTakesAWholeShortLineOrNothing(t *testing.T) {
	r, w := pipe(t)
	quick := wire.Quick(w).(interface{ TryWrite([]byte) bool })
	assert.False(t, quick.TryWrite(make([]byte, 4097)))
	line, taken := strings.Repeat("x", 2999)+"\n", 0
	for quick.TryWrite([]byte(line)) { // until the pipe is full
		taken++
	}
	require.NoError(t, w.Close())
	got, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat(line, taken), string(got))
}
