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
	if x.call != nil {
		n, err := strconv.Atoi(string(x.ID))
		if err != nil || float64(n) < h.highest+1 || n >= firstOwnID || x.call.repeat {
			return false
		}
		h.highest, h.highestCall = float64(n), float64(n)
		return true
	}
	n, _ := strconv.ParseFloat(string(x.ID), 64)                  // 0 for a string, which no tool call keeps
	if n >= 1 && n < h.highestCall+1 && x.Method != wire.Listen { // a subscription's notifications name its id
		return false
	}
	h.highest = max(h.highest, n)
	return true
}
