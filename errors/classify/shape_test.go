package classify_test

import (
	"database/sql/driver"
	"encoding/base32"
	"encoding/base64"
	"encoding/csv"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/mail"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolpipe/toolpipe/errors/classify"
)

func errorOf[T any](_ T, err error) error { return err }

func TestParseErrors(t *testing.T) {
	const data = "rate limit exceeded"
	_, _, badCIDR := net.ParseCIDR(data)
	for _, err := range []error{
		errorOf(strconv.Atoi(data)),
		errorOf(time.Parse(time.DateOnly, data)),
		errorOf(time.ParseDuration(data)),
		errorOf(regexp.Compile(strings.ReplaceAll(data, " ", "("))),
		errorOf(base64.StdEncoding.DecodeString(data)),
		errorOf(base32.StdEncoding.DecodeString(data)),
		errorOf(hex.DecodeString(data)),
		errorOf(hex.DecodeString("abc")),
		errorOf(filepath.Match("[", data)),
		errorOf(url.QueryUnescape("%zz")),
		errorOf(netip.ParseAddr(data)),
		errorOf(netip.ParsePrefix(data)),
		errorOf(csv.NewReader(strings.NewReader(`a"b`)).Read()),
		errorOf(net.ParseMAC(data)),
		errorOf(mail.ParseAddress(data)),
		errorOf(time.LoadLocation(data)),
		badCIDR,
	} {
		require.Error(t, err)
		assert.Equal(t, invalid, verdict(t, classify.Error(fmt.Errorf("read the input: %w", err))), err)
	}
	assert.Equal(t, "response unknown", verdict(t, classify.Error(xml.Unmarshal([]byte("<a></b>"), new(string)))))
}

func TestSystemErrors(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	write := func(errno syscall.Errno) error { return &fs.PathError{Op: "write", Path: file, Err: errno} }
	for _, tt := range []struct {
		err  error
		want string
	}{
		{os.Mkdir(dir, 0o700), invalid},
		{os.Remove(dir), invalid},
		{errorOf(os.ReadFile(dir)), invalid},
		{errorOf(os.Stat(filepath.Join(file, "below"))), invalid},
		{errorOf(os.Stat(strings.Repeat("a", 5000))), invalid},
		{write(syscall.EROFS), "permission_denied"},
		{write(syscall.ENOSPC), "config unknown"},
		{write(syscall.EMFILE), "config temporary"},
		{write(syscall.EAGAIN), "timeout temporary"},
		{write(syscall.ENOTTY), "unknown"},
		{fmt.Errorf("commit: %w", driver.ErrBadConn), dropped},
	} {
		require.Error(t, tt.err)
		assert.Equal(t, tt.want, verdict(t, classify.Error(tt.err)), tt.err)
	}
}

// googleError and restError have the shapes of googleapi.Error and of the apierror.APIError around it.
type googleError struct {
	Code    int
	Body    string
	Details []any
	Header  http.Header
}

func (*googleError) Error() string { return "googleapi: no" }

type restError struct{ *googleError }

func (e restError) Unwrap() error        { return e.googleError }
func (e restError) HTTPCode() int        { return e.Code }
func (restError) GRPCStatus() grpcStatus { return grpcStatus{} }

type grpcStatus struct{}

func (grpcStatus) Err() error     { return errors.New("rpc error: code = Aborted desc = no") }
func (grpcStatus) Details() []any { return nil }

// RateLimitError has the shape of go-github's, which it makes up while it remembers a limit.
type RateLimitError struct{ Response *http.Response }

func (*RateLimitError) Error() string {
	return "403 still exceeded, not making remote request. [rate reset in 2m03s]"
}

func TestShapesOfLargeSDKs(t *testing.T) {
	for err, want := range map[error]string{
		restError{&googleError{Code: 409}}:                                            "http",
		restError{&googleError{Code: 429, Header: http.Header{"Retry-After": {"9"}}}}: throttled + " 9s",
		&RateLimitError{&http.Response{StatusCode: http.StatusForbidden}}:             throttled + " 2m3s",
	} {
		assert.Equal(t, want, verdict(t, classify.Error(err)))
	}
}
