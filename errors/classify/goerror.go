package classify

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"image"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"regexp/syntax"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var sentinels = []struct {
	err  error
	kind kind
}{
	{context.Canceled, aborted},
	{context.DeadlineExceeded, timedOut},
	{os.ErrDeadlineExceeded, timedOut},
	{http.ErrHandlerTimeout, timedOut},
	{net.ErrClosed, dropped},
	{io.ErrUnexpectedEOF, dropped},
	{io.EOF, dropped},
	{http.ErrSchemeMismatch, untrusted},
	{fs.ErrPermission, denied},
	{fs.ErrNotExist, notFound},
	{fs.ErrExist, exists},
	{path.ErrBadPattern, badArguments},
	{filepath.ErrBadPattern, badArguments},
	{hex.ErrLength, badArguments},
	{sql.ErrNoRows, notFound},
	{exec.ErrNotFound, noProgram},
	{image.ErrFormat, badImage},
}

// unparsed is a copy that marks a parser's failure. It most likely read an argument, but see [namesReply].
var unparsed = badArguments.WithTemporary(false)

// fromType returns the kind of one link of a chain, given the kind of its causes. Either may be nil.
func (c *chain) fromType(err error, inner kind) kind {
	switch e := err.(type) { //nolint:errorlint // the caller walks the chain
	case *net.OpError:
		return fromNet(e, inner)
	case *net.DNSError:
		if e.IsNotFound {
			return unknownHost
		}
		return beforeSending(inner)
	case *net.AddrError:
		if strings.Contains(e.Err, "MAC") { // any other is an address to connect to
			return badArguments
		}
		return badSetUp
	case net.UnknownNetworkError:
		return badSetUp
	case *url.Error:
		if e.Op == "parse" {
			return badArguments
		}
		k := cmp.Or(inner, fromGoText(e.Error()))
		c.acted = c.acted || k == nil
		return k
	case *tls.CertificateVerificationError, tls.RecordHeaderError, x509.UnknownAuthorityError,
		x509.HostnameError, x509.CertificateInvalidError, x509.SystemRootsError:
		return untrusted
	case *exec.ExitError:
		return fromRun("", ExitCode(e), "", string(e.Stderr))
	case *exec.Error:
		return cmp.Or(only(denied, inner), noProgram)
	case *fs.PathError:
		if e.Op == "fork/exec" && inner == notFound {
			return noProgram
		}
	case *json.SyntaxError, *json.UnmarshalTypeError, *http.MaxBytesError:
		return badReply
	case *json.InvalidUnmarshalError, *json.UnsupportedTypeError, runtime.Error:
		return bug
	case *strconv.NumError, *time.ParseError, *syntax.Error, base64.CorruptInputError, hex.InvalidByteError,
		*net.ParseError, url.EscapeError, url.InvalidHostError:
		return unparsed
	case syscall.Errno:
		for _, known := range errnos {
			if known.errno == e {
				return known.kind
			}
		}
	}
	if k := c.fromShape(err, inner); k != nil {
		return k
	}
	matcher, _ := err.(interface{ Is(error) bool })
	for _, s := range sentinels {
		if err == s.err || matcher != nil && matcher.Is(s.err) { //nolint:errorlint // the caller walks the chain
			return s.kind
		}
	}
	if t, ok := err.(interface{ Timeout() bool }); ok && t.Timeout() {
		return cmp.Or(only(connectTimeout, fromGoText(err.Error())), timedOut)
	}
	return nil
}

// fromShape recognises the errors of packages that this one does not import.
func (c *chain) fromShape(err error, inner kind) kind {
	k := namedTypes[reflect.TypeOf(err).String()]
	if hasShape(err) {
		if k = cmp.Or(k, fromRPC(err, inner != nil), c.fromDriver(err)); k == nil {
			k = c.fromSDK(err)
		}
	}
	if k == nil && !wraps(err) {
		return fromPlainError(err.Error())
	}
	return cmp.Or(k, inner)
}

// namedTypes are private, or would bring a whole package into every program.
var namedTypes = byCode(map[kind][]string{
	unparsed: {
		"*time.parseDurationError", "netip.parseAddrError", "netip.parsePrefixError", "base32.CorruptInputError", "*csv.ParseError",
	},
	badReply: {"*xml.SyntaxError", "flate.CorruptInputError"},
	badSetUp: {"*pgconn.ParseConfigError"},
})

// neverSent reports whether err says that pgx failed to connect. Its causes look like those of a
// connection that broke later, but no statement can have been sent.
func neverSent(err error) bool { return reflect.TypeOf(err).String() == "*pgconn.ConnectError" }

func notConnected(err error, cause kind) kind {
	if cause == nil && strings.Contains(err.Error(), "tls error") {
		cause = untrusted
	}
	return beforeSending(cause).WithDetails(err.Error())
}

func only(want, k kind) kind {
	if k == want {
		return k
	}
	return nil
}

func fromNet(e *net.OpError, inner kind) kind {
	switch e.Op {
	case "dial", "proxyconnect", "socks connect":
		if strings.HasPrefix(e.Net, "unix") && (inner == notFound || inner == unreachable) {
			return appDown
		}
		return beforeSending(inner)
	case "remote error", "local error": // TLS alerts
		return cmp.Or(only(dropped, fromGoText(e.Error())), untrusted)
	case "listen":
		return inner
	}
	return cmp.Or(only(timedOut, inner), only(aborted, inner), dropped)
}

// beforeSending is the kind of a failure to connect, whose outcome is always known.
func beforeSending(cause kind) kind {
	switch cause {
	case nil, dropped:
		return unreachable
	case timedOut:
		return connectTimeout
	case aborted:
		return aborted.WithOutcomeUnknown(false)
	}
	return cause
}
