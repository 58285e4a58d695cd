//go:build unix

package sdktest_test

import (
	"os"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func redisClient(t *testing.T, addr, user, password string) *redis.Client {
	c := redis.NewClient(&redis.Options{Addr: addr, Username: user, Password: password, MaxRetries: -1, ReadTimeout: -1})
	t.Cleanup(func() { c.Close() })
	return c
}

func startRedis(t *testing.T) *host {
	h := newHost(t)
	c := redisClient(t, h.addr(), "", "right")
	h.start(os.Kill, func() error { return c.Ping(t.Context()).Err() },
		"redis-server", "--bind", "127.0.0.1", "--port", h.port, "--save", "", "--requirepass", "right")
	return h
}

func TestRedis(t *testing.T) {
	t.Parallel()
	ctx, addr := t.Context(), startRedis(t).addr()
	c := redisClient(t, addr, "", "right")
	require.NoError(t, c.Set(ctx, "word", "timeout", 0).Err())
	require.NoError(t, c.Do(ctx, "acl", "setuser", "guest", "on", ">right", "+ping").Err())

	check(t, missing, c.Get(ctx, "nothing").Err())
	check(t, missing, c.Rename(ctx, "nothing", "other").Err())
	check(t, invalid, c.LPush(ctx, "word", 1).Err())
	check(t, invalid, c.Incr(ctx, "word").Err())
	check(t, invalid, c.Do(ctx, "quota", "exceeded").Err())
	check(t, refused, redisClient(t, addr, "", "").Get(ctx, "word").Err())
	check(t, refused, redisClient(t, addr, "", "wrong").Get(ctx, "word").Err())
	check(t, refused, redisClient(t, addr, "guest", "right").Get(ctx, "word").Err())
	check(t, "SCRIPT_SYNTAX_ERROR temporary=false unknown=false 0s", c.Eval(ctx, "retur 1", nil).Err())

	// Each of these has written.
	check(t, "SCRIPT_EXECUTION_ERROR temporary=false unknown=true 0s", c.Eval(ctx, "redis.call('incr', 'n'); return nil + 1", nil).Err())
	check(t, "VALIDATION_ERROR temporary=false unknown=true 0s", c.Eval(ctx, "redis.call('incr', 'n'); redis.call('lpop', 'n')", nil).Err())
	check(t, lost, redisClient(t, losingReplyTo(t, "incr", addr), "", "right").Incr(ctx, "n").Err())
	_, err := c.Do(ctx, "incr", "n").Text()
	check(t, unreadable, err)
	assert.Equal(t, "4", c.Get(ctx, "n").Val())

	require.NoError(t, c.ConfigSet(ctx, "min-replicas-to-write", "1").Err())
	check(t, busy, c.Set(ctx, "word", 1, 0).Err())
	require.NoError(t, c.ConfigSet(ctx, "maxmemory", "1").Err())
	check(t, badSetUp, c.Set(ctx, "word", 1, 0).Err())
}
