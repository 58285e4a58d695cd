package classify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
)

// fromRPC recognises an error of gRPC, connect or Twirp. hasCause says that a cause of it was recognised.
func fromRPC(err error, hasCause bool) kind {
	v := reflect.ValueOf(err)
	// Google's REST errors have a gRPC status too, but the reply that they wrap is more exact.
	if e, ok := err.(interface{ HTTPCode() int }); ok && e.HTTPCode() > 0 && hasCause {
		return nil
	}
	if s, ok := result(v.MethodByName("GRPCStatus")).(grpcStatus); ok && s.Err() != nil {
		text := s.Err().Error()
		return fromGRPC(strings.TrimPrefix(text, grpcPrefix), s.Details()).WithDetails(text)
	}
	code := result(v.MethodByName("Code"))
	if code == nil || !v.MethodByName("Meta").IsValid() || hasCause { // connect wraps the failures of its own side
		return nil
	}
	name := fmt.Sprint(code) // such as not_found
	for grpcName := range grpcCodes {
		if squash(grpcName) == squash(name) {
			var details []any
			if list := reflect.ValueOf(result(v.MethodByName("Details"))); list.Kind() == reflect.Slice {
				for _, detail := range list.Seq2() {
					details = append(details, result(detail.MethodByName("Value")))
				}
			}
			header, _ := result(v.MethodByName("Meta")).(http.Header)
			return fromStatusOfRPC(grpcName, strings.TrimPrefix(err.Error(), name+": "), header, details)
		}
	}
	return nil
}

const grpcPrefix = "rpc error: code = "

type grpcStatus interface {
	Err() error
	Details() []any
}

// grpcCodes gives the HTTP status that means the same.
var grpcCodes = map[string]int{
	"Canceled": 499, "InvalidArgument": 400, "DeadlineExceeded": 504, "NotFound": 404, "AlreadyExists": 409,
	"PermissionDenied": 403, "ResourceExhausted": 429, "FailedPrecondition": 400, "Aborted": 423,
	"OutOfRange": 400, "Unimplemented": 501, "Unauthenticated": 401, "Unknown": 500, "Internal": 500, "DataLoss": 500,
	"Unavailable": 500,
}

// fromGRPC reads "NotFound desc = no such user".
func fromGRPC(status string, details []any) kind {
	code, desc, _ := strings.Cut(status, " desc = ")
	return fromStatusOfRPC(code, desc, nil, details)
}

func fromStatusOfRPC(code, desc string, header http.Header, details []any) kind {
	r := newReply(cmp.Or(grpcCodes[code], http.StatusInternalServerError), header, desc)
	if encoded, err := json.Marshal(details); err == nil {
		scanJSON(string(encoded), r.take)
	}
	switch {
	// Client and server use the same words for a message that is too large or unreadable, so it may be the reply.
	case code == "ResourceExhausted" && containsAny(desc, "larger than max", "larger than configured", "sendMaxBytes", "MaxBytesReader"):
		return mayHaveActed(tooLarge, true)
	case code == "InvalidArgument" && hasAnyPrefix(desc, "unmarshal message: ", "decompress: ", "get decompressor: ", "protocol error: "):
		return badReply
	case code == "AlreadyExists":
		if k := r.verdict(); k.Temporary() || r.waitInMessages() != 0 { // an earlier request is still under way
			return k
		}
		return exists
	case code != "Unavailable":
		return r.verdict()
	case strings.Contains(desc, "Error while dialing"), strings.Contains(desc, "authentication handshake failed"):
		return beforeSending(goPhrases.find(wordsOf(strings.ReplaceAll(desc, `"`, "")), always))
	case hasAnyPrefix(desc, "unexpected HTTP status code", "HTTP status "), errorStatus(tokenAt(desc)) != 0:
		// A gateway's status says more than the code.
		r.status = cmp.Or(statusIn(wordsOf(desc)), r.status)
		return r.verdict()
	case strings.HasPrefix(desc, "name resolver error"):
		return unreachable
	}
	// A server's refusal and a connection lost mid-call share this code.
	return withWait(dropped, r.statedWait())
}
