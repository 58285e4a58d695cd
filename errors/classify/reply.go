package classify

import (
	"cmp"
	"html"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolpipe/toolpipe/errors/redact"
)

const (
	maxBody    = 64 << 10
	maxEntries = 12 // of messages, codes and fields each
	maxNesting = 4  // of errors quoted inside errors
)

// reply is what a service said, out of its envelope.
type reply struct {
	status      int
	innerStatus int               // a status that the body names
	header      map[string]string // by squashed name
	codes       []string
	messages    []string
	fields      []string // the arguments at fault: shown, but no evidence
	code        string   // the one worth showing
	raw         string   // shown if the body has no message
	page        string   // an HTML page, which may state a wait
	errorCode   string   // an "error" of one word, as Slack and OAuth send
	acted       bool     // the body shows that part of the work was done
	failed      bool     // the body has an error member
	delay       time.Duration
	resetAt     string
	nesting     int
}

// bodyText returns the start of a body.
func bodyText[T string | []byte](body T) string {
	if len(body) < maxBody {
		return string(body)
	}
	return dropLastWord(string(body[:maxBody]))
}

// dropLastWord ends a text that was cut short, since half a secret would escape redaction.
func dropLastWord(s string) string {
	const shown = 2 << 10 // more than an error has room for
	start := strings.LastIndexAny(s, " \t\r\n\"<>") + 1
	if len(s)-start < 2*shown {
		return s[:start]
	}
	word := redact.Text(s[start : start+2*shown]) // a blob, or a language without spaces, whose start is far from the cut
	return s[:start] + word[:min(len(word)/2, shown)] + "…"
}

// squash gives Retry-After, retry_after and retryAfter one spelling.
func squash(name string) string { return strings.ToLower(dashes.Replace(name)) }

var dashes = strings.NewReplacer("-", "", "_", "")

func newReply(status int, header http.Header, body string) *reply {
	r := &reply{status: status, header: make(map[string]string, len(header))}
	for name, values := range header {
		if name = squash(name); name == "ratelimit" { // a list, which may take several lines
			r.header[name] += "," + strings.Join(values, ",")
		} else if len(values) > 0 {
			r.header[name] = strings.TrimSpace(values[0])
		}
	}
	awsCode, _, _ := strings.Cut(r.header["xamznerrortype"], ":")
	r.addCode(cmp.Or(awsCode, r.header["xmserrorcode"]), true)

	body = strings.TrimSpace(strings.TrimPrefix(bodyText(body), "\ufeff"))
	if strings.IndexByte(body[:min(len(body), 12)], 0) < 0 { // not compressed or binary
		if r.read(body); len(r.messages) == 0 && !strings.HasPrefix(body, "<") {
			r.raw = body
		}
	}
	return r
}

// read takes in plain text, markup, JSON, or text with another service's JSON in it.
func (r *reply) read(text string) {
	if strings.HasPrefix(text, "<") && r.readMarkup(text) {
		return
	}
	if page := pageStart(text); page > 0 && text[page-1] != '"' && jsonStart(text[:page]) < 0 { // a parser quotes only a page's start
		r.messages = add(r.messages, text[:page])
		r.readMarkup(text[page:])
		return
	}
	if strings.Contains(text, "\n  File \"") { // Python's source lines would be read as JSON, and as evidence
		text = redact.Text(text)
	}
	r.nesting++
	defer func() { r.nesting-- }()
	hasData := containsAny(text, `"data"`)
	for r.nesting <= maxNesting {
		start := jsonStart(text)
		if start < 0 || (start > 0 || r.nesting > 1) && !mentionsError(text[start:]) {
			break // JSON that a message quotes is the user's data, unless it is an error itself
		}
		if before := strings.Trim(text[:start], " \r\n,:-"); !strings.HasSuffix(before, "data") { // a stream's framing
			r.messages = add(r.messages, before)
		}
		found := len(r.messages)
		if text = text[start:]; hasData {
			text = r.withoutData(text)
		}
		end := scanJSON(text, r.take)
		if r.nesting > 1 && found == len(r.messages) {
			r.messages = add(r.messages, text[:end])
		}
		text = text[end:]
	}
	r.messages = add(r.messages, text)
}

func mentionsError(text string) bool {
	return containsAny(text, "error", "message", "detail", "RetryInfo")
}

func pageStart(text string) int {
	for _, tag := range []string{"<!DOCTYPE html", "<!doctype html", "<html"} {
		if i := strings.Index(text, tag); i >= 0 {
			return i
		}
	}
	return -1
}

// readMarkup takes the code and message of an XML error, or the title of a page. It reports
// false for other text that starts with a tag.
func (r *reply) readMarkup(text string) bool {
	low := lower(text)
	element := func(name string) string {
		start := strings.Index(low, "<"+name)
		if start < 0 {
			return ""
		}
		_, content, _ := strings.Cut(text[start:], ">")
		content, _, _ = strings.Cut(strings.TrimPrefix(content, "<![CDATA["), "<")
		return strings.TrimSpace(html.UnescapeString(strings.TrimSuffix(content, "]]>")))
	}
	if message := cmp.Or(element("message"), element("faultstring")); message != "" || strings.Contains(low, "<error") {
		r.failed = true
		r.addCode(element("code"), true)
		r.messages = add(r.messages, cmp.Or(message, element("error")))
		return true
	}
	r.page = text
	title := cmp.Or(strings.Join(strings.Fields(cmp.Or(element("title"), element("h1"), element("h2"))), " "), element("pre"))
	r.messages = add(r.messages, title)
	return title != "" || pageStart(low) >= 0
}

// take files one value of a JSON body by its key.
func (r *reply) take(parent, key, value string) {
	name := squash(key)
	r.failed = r.failed || strings.HasPrefix(name, "error") || strings.HasPrefix(parent, "error")
	switch name {
	case "message", "msg", "error", "errors", "detail", "details", "description", "title", "raw", "hint",
		"errormessage", "errormessages", "errormsg", "errmsg", "errordescription", "errorsummary", "errortext", "errordetails",
		"statusmsg", "err", "stderr", "cause":
		if name == "error" && r.errorCode == "" && !strings.Contains(value, " ") {
			r.errorCode = value
		}
		r.read(value)
	case "data":
		if r.status == 0 && r.dataIsError(parent, value) {
			r.read(value)
		}
	case "reason":
		if strings.Contains(value, " ") {
			r.read(value)
		} else {
			r.addCode(value, true)
		}
	case "code", "errorcode", "errortype", "statuscode":
		r.addCode(value, true)
	case "type", "status", ".tag", "quotaid", "quotalimit":
		r.addCode(value, key == "__type")
	case "name": // of an exception
		if namesException(value) {
			r.addCode(value, true)
		}
	case "quotavalue", "quotalimitvalue":
		r.addCode("limit "+value, false)
	case "loc", "field", "param", "pointer":
		r.fields = add(r.fields, value)
	case "needed": // Slack's missing scope
		r.fields = add(r.fields, key+": "+value)
	case "domain", "locationtype", "location", "resource", "documentationurl":
	default:
		if !r.takeWait(squash(parent), name, value) && (parent == "errors" || parent == "message" || parent == "response_metadata") &&
			!strings.HasSuffix(name, "value") { // a rejected value, away from its field's name, would escape redaction
			r.fields = add(r.fields, key+": "+value)
		}
	}
}

// dataIsError reports whether a "data" member holds an exception, as JSON-RPC passes one on, or a gateway's error page.
func (r *reply) dataIsError(parent, value string) bool {
	exception, _, _ := strings.Cut(value, ":")
	return parent == "error" && namesException(exception) ||
		len(r.messages) == 0 && pageStart(value) == 0 && containsAny(value, "<title>50")
}

func namesException(s string) bool {
	return strings.HasSuffix(s, "Error") || strings.HasSuffix(s, "Exception")
}

func (r *reply) addCode(code string, show bool) {
	code = code[strings.LastIndexAny(code, "#/")+1:] // past a namespace
	if status := errorStatus(code); status != 0 {
		if status != r.status && r.innerStatus == 0 {
			r.innerStatus = status
		}
		return
	}
	if show && r.code == "" && code != strconv.Itoa(r.status) {
		r.code = code
	}
	r.codes = add(r.codes, code)
}

func add(list []string, s string) []string {
	if s = strings.TrimSpace(strings.ReplaceAll(s, "\u00a0", " ")); s == "" || len(list) == maxEntries || slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

// summary returns the service's words, with its code and the fields at fault if they add anything.
func (r *reply) summary() string {
	if r.raw != "" {
		return r.raw
	}
	said, gap := strings.Join(r.messages, "; "), " "
	if strings.Contains(said, "\n") || strings.Contains(said, "; at ") { // a stack frame is known only on a line of its own
		said, gap = strings.Join(r.messages, "\n"), "\n"
	}
	extra := slices.DeleteFunc(append([]string{r.code}, r.fields...), func(s string) bool { return strings.Contains(said, s) })
	if said == "" || len(extra) == 0 {
		return said + strings.Join(extra, ", ")
	}
	return said + gap + "(" + strings.Join(extra, ", ") + ")"
}
