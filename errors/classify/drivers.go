package classify

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// fromDriver recognises the error of a database server by its shape, so that no driver has to be imported.
func (c *chain) fromDriver(err error) (k kind) {
	v := reflect.Indirect(reflect.ValueOf(err))
	switch e := err.(type) { //nolint:errorlint // the caller walks the chain
	case interface{ SQLState() string }: // pgx, lib/pq
		k = fromSQLState(e.SQLState())
		if k == timedOut && strings.Contains(field[string](v, "Message"), "user request") { // the two share a state
			k = aborted
		}
		c.note("Detail", field[string](v, "Detail"))
		c.note("Hint", field[string](v, "Hint"))
		if position := fmt.Sprint(cmp.Or(field[any](v, "Position"), any(""))); position != "" && position != "0" {
			c.note("Position", "character "+position+" of the statement")
		}
	case interface{ RedisError() }: // go-redis
		k = fromRedis(err.Error())
	default:
		if number := field[uint16](v, "Number"); number != 0 { // go-sql-driver/mysql
			state := field[[5]byte](v, "SQLState")
			k = fromMySQL(int(number), string(state[:]))
		} else if strings.Contains(v.Type().PkgPath(), "sqlite") { // mattn has a field, modernc and ncruces a method
			k = fromSQLite(cmp.Or(integer(field[any](v, "Code")), integer(result(reflect.ValueOf(err).MethodByName("Code")))))
		}
	}
	c.private = c.private || k != nil
	return k
}

// note keeps something that the model needs and that the error's text leaves out.
func (c *chain) note(label, text string) {
	if text != "" {
		c.notes += "\n" + label + ": " + text
	}
}

// fromPlainError reads the errors of Go libraries that have no shape but their text, which is fixed.
// It returns nil for any other text.
func fromPlainError(text string) kind {
	return plainErrors[text[:min(len(text), 100)]] // none is that long, and a look-up reads the whole key
}

var plainErrors = byCode(map[kind][]string{
	// Each of the first three follows a statement that did commit, though pgx calls its own safe to retry.
	dropped:        {"conn closed", "driver: bad connection", "invalid connection", "sql: connection is already closed", "malformed packet"},
	notFound:       {"redis: nil", "valkey nil message", "redis nil message", "no rows in result set", "record not found", "mongo: no documents in result"},
	overloaded:     {"redis: connection pool timeout", "redis: connection pool exhausted"},
	unreachable:    {"redis: all ring shards are down"},
	lockWait:       {"redis: transaction failed"},
	badStatement:   {"commit unexpectedly resulted in rollback", "mismatched param and argument count", "incomplete input"},
	badArguments:   {"not an ip:port"},
	badCredentials: {"oauth2: token expired and refresh token is not set"},
	untrusted:      {"pq: SSL is not enabled on the server", "TLS requested but server does not support TLS"},
})

// plainStarts are errors whose text only starts the same each time. The rest may be private, so they
// count as words and not as a type, and [HideUnknown] hides them.
var plainStarts = []byStart{
	{"SQL logic error", badStatement}, {"redis: can't marshal ", badArguments}, {"packet for query is too large", tooLarge},
	{"sql: unknown driver ", badSetUp}, {"invalid DSN: ", badSetUp},
	{"redis: unexpected option", badSetUp}, {"unknown time zone ", badArguments},
	{"time: missing unit ", badArguments}, {"time: unknown unit ", badArguments}, {"illegal base32 data", badArguments},
	{"Access is denied.", denied}, // Windows; a service says "Access denied"
	// Kubernetes's client puts these in place of a status.
	{"the server has asked for the client to provide credentials", badCredentials},
	{"the server was unable to return a response in the time allotted", timedOut},
	{"mail: missing ", badArguments}, {"mail: no ", badArguments}, {"mail: invalid ", badArguments}, {"mail: expected ", badArguments},
}
