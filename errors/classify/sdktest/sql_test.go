//go:build unix

package sdktest_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/lib/pq"
	_ "github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolpipe/toolpipe/errors/classify"
)

func open(t *testing.T, driver, dsn string) *sql.DB {
	db, err := sql.Open(driver, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func run(db interface {
	Exec(string, ...any) (sql.Result, error)
}, statement string) error {
	_, err := db.Exec(statement)
	return err
}

func mustRun(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		require.NoError(t, run(db, statement), statement)
	}
}

// whileLocked returns what a statement meets while another transaction holds what lock took.
func whileLocked(t *testing.T, db *sql.DB, lock, statement string) error {
	tx, err := db.Begin()
	require.NoError(t, err)
	defer func() { _ = tx.Rollback() }()
	require.NoError(t, run(tx, lock))
	return run(db, statement)
}

// checkLostWrites loses the replies to an INSERT and to a COMMIT, both of which take effect.
func checkLostWrites(t *testing.T, db *sql.DB, through func(marker string) *sql.DB, commit string) {
	check(t, lost, run(through("'lost insert'"), "INSERT INTO users VALUES (90, 'lost insert', 1)"))

	tx, err := through(commit).Begin()
	require.NoError(t, err)
	require.NoError(t, run(tx, "INSERT INTO users VALUES (91, 'in a transaction', 1)"))
	check(t, lost, tx.Commit())

	var written int
	require.NoError(t, db.QueryRow("SELECT count(*) FROM users WHERE id >= 90").Scan(&written))
	assert.Equal(t, 2, written)
	mustRun(t, db, "DELETE FROM users WHERE id >= 90")
}

// checkUnreadResults adds rows, and then fails to read what the statement returns.
func checkUnreadResults(t *testing.T, db *sql.DB) {
	targets := [][]any{{new(int)}, {new(time.Time)}, {new(string), new(string)}}
	for i, target := range targets {
		check(t, unreadable, db.QueryRow(fmt.Sprintf("INSERT INTO users VALUES (8%d, 'mail %[1]d', 1) RETURNING email", i)).Scan(target...))
	}
	removed, err := db.Exec("DELETE FROM users WHERE id >= 80")
	require.NoError(t, err)
	written, err := removed.RowsAffected()
	require.NoError(t, err)
	assert.EqualValues(t, len(targets), written)
}

const (
	createUsers = "CREATE TABLE users (id int PRIMARY KEY, email varchar(20) NOT NULL UNIQUE, age int CHECK (age > 0))"
	addUser     = "INSERT INTO users VALUES (1, 'ada@a.test', 30)"
	addSameUser = "INSERT INTO users VALUES (2, 'ada@a.test', 30)"
)

// badSQL is refused by every database. The words of other failures in it must decide nothing.
var badSQL = []string{
	"SELEC 1", "SELECT * FROM rate_limit_exceeded", "SELECT timeout FROM users", createUsers, addUser, addSameUser,
	"INSERT INTO users VALUES (3, NULL, 1)", "INSERT INTO users VALUES (3, 'connection refused', -1)",
}

func startPostgres(t *testing.T) *host {
	h := newHost(t)
	h.run("initdb", "--pgdata=data", "--username=admin", "--auth=trust", "--no-sync", "--no-locale")
	require.NoError(t, os.WriteFile(filepath.Join(h.dir, "data/pg_hba.conf"),
		[]byte("host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"), 0o600))
	h.start(syscall.SIGQUIT, open(t, "pgx", "postgres://admin@"+h.addr()+"/postgres").Ping,
		"postgres", "-D", "data", "-h", "127.0.0.1", "-p", h.port, "-k", "", "-F")
	return h
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	addr := startPostgres(t).addr()
	mustRun(t, open(t, "pgx", "postgres://admin@"+addr+"/postgres"), createUsers, addUser,
		"CREATE ROLE guest LOGIN PASSWORD 'right'", "CREATE ROLE crowd LOGIN PASSWORD 'right' CONNECTION LIMIT 0")

	for _, driver := range []string{"pgx", "postgres"} {
		t.Run(driver, func(t *testing.T) {
			connect := func(user, addr, database string) *sql.DB {
				return open(t, driver, fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", user, addr, database))
			}
			db := connect("admin", addr, "postgres")
			for _, statement := range append(badSQL, "SELECT 1/0", "SELECT 'timed out'::int", "DO $$ BEGIN RAISE 'over quota'; END $$") {
				check(t, invalid, run(db, statement))
			}
			check(t, refused, run(connect("guest:right", addr, "postgres"), "SELECT * FROM users"))
			check(t, refused, connect("guest:wrong", addr, "postgres").Ping())
			check(t, refused, run(connect("admin", addr, "postgres"), "SET TRANSACTION READ ONLY; DELETE FROM users"))
			check(t, badSetUp, connect("admin", addr, "nowhere").Ping())
			check(t, overloaded, connect("crowd:right", addr, "postgres").Ping())
			check(t, lockWait, whileLocked(t, db, "LOCK users", "SET LOCAL lock_timeout = 1; SELECT * FROM users"))
			check(t, timedOut, run(db, "SET LOCAL statement_timeout = 1; SELECT pg_sleep(60)"))
			check(t, cancelled, run(db, "SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)"))
			check(t, missing, db.QueryRow("SELECT id FROM users WHERE false").Scan(new(int)))
			checkUnreadResults(t, db)
			checkLostWrites(t, db, func(marker string) *sql.DB {
				return connect("admin", losingReplyTo(t, marker, addr), "postgres")
			}, map[string]string{"pgx": "commit", "postgres": "COMMIT"}[driver])

			typo := classified(t, run(db, "SELECT emial FROM users")).Details()
			assert.Contains(t, typo, `Hint: Perhaps you meant to reference the column "users.email".`)
			assert.Contains(t, typo, "Position: character 8 of the statement")
			taken := run(db, addSameUser)
			assert.Contains(t, classified(t, taken).Details(), "Detail: Key (email)=(ada@a.test) already exists.")
			assert.NotContains(t, classify.HideUnknown(taken).Error(), "ada@a.test")
		})
	}

	direct, err := pgx.Connect(t.Context(), "postgres://admin@"+addr+"/postgres")
	require.NoError(t, err)
	defer direct.Close(t.Context())
	var number pgtype.Int4 // its Scan passes on strconv's error
	check(t, unreadable, direct.QueryRow(t.Context(), "UPDATE users SET age = age RETURNING email").Scan(&number))

	// pgx tries TLS first, and joins that refusal to the real one.
	assert.Equal(t, overloaded, verdict(classified(t, open(t, "pgx", "postgres://crowd:right@"+addr+"/postgres").Ping())))
	assert.Equal(t, "NETWORK_ERROR temporary=true unknown=false 0s", verdict(classified(t,
		open(t, "pgx", "postgres://admin@"+losingReplyTo(t, "admin", addr)+"/postgres").Ping())))
}

func startMariaDB(t *testing.T) *host {
	h := newHost(t)
	settings := []string{"--no-defaults", "--datadir=" + h.dir + "/data", "--innodb-log-file-size=4M", "--innodb-flush-method=nosync"}
	h.run("mariadb-install-db", append(settings, "--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve")...)
	_ = mysql.SetLogger(&mysql.NopLogger{})
	h.start(os.Kill, open(t, "mysql", "root@tcp("+h.addr()+")/").Ping,
		"mariadbd", append(settings, "--bind-address=127.0.0.1", "--port="+h.port, "--socket="+h.dir+"/socket", "--skip-name-resolve")...)
	return h
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	addr := startMariaDB(t).addr()
	connect := func(user, addr, database string) *sql.DB {
		return open(t, "mysql", fmt.Sprintf("%s@tcp(%s)/%s", user, addr, database))
	}
	mustRun(t, connect("root", addr, ""), "CREATE DATABASE shop", "CREATE USER guest IDENTIFIED BY 'right'",
		"GRANT SELECT ON shop.* TO guest", "CREATE USER crowd WITH MAX_USER_CONNECTIONS -1")
	db := connect("root", addr, "shop")
	mustRun(t, db, createUsers, addUser)

	for _, statement := range append(badSQL, "INSERT INTO users (id) VALUES (4)", "INSERT INTO users VALUES ('x', 'y', 1)") {
		check(t, invalid, run(db, statement))
	}
	// These three have the same state as bad syntax.
	check(t, refused, run(connect("guest:right", addr, "shop"), "DELETE FROM users"))
	check(t, badSetUp, connect("root", addr, "nowhere").Ping())
	check(t, overloaded, connect("crowd", addr, "").Ping())

	check(t, refused, connect("guest:wrong", addr, "shop").Ping())
	check(t, lockWait, whileLocked(t, db, "UPDATE users SET age = 2", "SELECT * FROM users FOR UPDATE NOWAIT"))
	check(t, timedOut, run(db, "SET STATEMENT max_statement_time = 0.01 FOR SELECT count(*) FROM seq_1_to_9999999999 WHERE seq % 7 = 9"))
	checkUnreadResults(t, db)
	checkLostWrites(t, db, func(marker string) *sql.DB { return connect("root", losingReplyTo(t, marker, addr), "shop") }, "COMMIT")
	assert.NotContains(t, classify.HideUnknown(run(db, addSameUser)).Error(), "ada@a.test")
}

func TestSQLite(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	db := open(t, "sqlite3", file+"?_busy_timeout=0")
	mustRun(t, db, createUsers, addUser)
	for _, statement := range badSQL {
		check(t, invalid, run(db, statement))
	}
	checkUnreadResults(t, db)
	check(t, lockWait, whileLocked(t, db, "DELETE FROM users", "DELETE FROM users"))
	check(t, "PERMISSION_DENIED temporary=false unknown=false 0s", run(open(t, "sqlite3", "file:"+file+"?mode=ro"), "DELETE FROM users"))
	check(t, badSetUp, open(t, "sqlite3", file+"/below").Ping())

	require.NoError(t, os.WriteFile(file+".txt", []byte("These are only some words, and no database."), 0o600))
	check(t, badSetUp, run(open(t, "sqlite3", file+".txt"), "SELECT * FROM users"))
}
