package classify

import (
	"net/http"
	"regexp"
)

// mailReply finds an SMTP reply by its two codes (RFC 5321 and 3463), as Go, Python and Node print it:
// 550 "5.1.1 …", (535, b'5.7.8 …') or 421-4.7.0.
var mailReply = regexp.MustCompile(`\b([45]\d\d)[ ,-]+(?:b?["'])?[45]\.(\d)\.\d{1,3} ([^"\n]*)`)

// fromMailText judges a mail server's reply as the HTTP reply that means the same, or returns nil.
// said is the text without the user's data, where the first code must still stand before the rest.
func fromMailText(text, said string) kind {
	if !containsAny(text, " 4.", " 5.", `"4.`, `"5.`, "'4.", "'5.", "-4.", "-5.") {
		return nil
	}
	m := mailReply.FindStringSubmatch(text)
	if m == nil || !containsAny(said, m[1]+` ""`, m[1]+", b", m[1]+" "+m[1][:1]+".", m[1]+"-"+m[1][:1]+".") || statusIn(wordsOf(said)) != 0 {
		return nil
	}
	status := http.StatusBadRequest
	switch code, subject := m[1], m[2]; {
	case code[0] == '4':
		status = http.StatusServiceUnavailable
	case code[1] == '3': // 530 to 538
		status = http.StatusUnauthorized
	case code == "552":
		status = http.StatusRequestEntityTooLarge
	case subject == "7": // security or policy
		status = http.StatusForbidden
	}
	return mayHaveActed(newReply(status, nil, m[3]).verdict(), m[2] == "4") // the subject 4 is the network
}
