package relay

import (
	"strconv"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
)

// firstOwnID is where the relay's ids start: far from the host's, and within every server's integers.
const firstOwnID = 1 << 30

// hostIDs decides which requests reach a server under the host's own id, so that they and their
// answers pass byte for byte. A tool call must never share an id with another request, even one that is
// over: a late answer would pass for its own. Servers may round or truncate a number.
type hostIDs struct {
	highest     float64 // of the numbers that have been kept
	highestCall float64 // and of those of tool calls
}

func (h *hostIDs) keep(x *exchange) bool {
	if x.host == nil {
		return false
	}
	n, err := strconv.ParseFloat(string(x.ID), 64)
	switch {
	case x.call != nil:
		if _, err := strconv.Atoi(string(x.ID)); err != nil || n < h.highest+1 || n >= firstOwnID || x.call.repeat {
			return false
		}
		h.highestCall = n
	case err != nil: // a string, which no tool call keeps
		return true
	case n >= 1 && n < h.highestCall+1 && x.Method != wire.Listen: // whose notifications name its id
		return false
	}
	h.highest = max(h.highest, n)
	return true
}
