//go:build !linux

package wire

import (
	"io"
	"os"
)

// Quick returns f. Only Linux has cheaper reads and writes to offer.
func Quick(f *os.File) io.ReadWriter { return f }
