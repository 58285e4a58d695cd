package middleware

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// Drainer lets a server wait at shutdown for the writes that [Once] keeps running.
// The zero value is ready for [OnceDrainer].
type Drainer struct {
	mu      sync.Mutex
	running map[*write]struct{}
}

// Drain returns when every write has ended or met its limit; call it once the server takes no more calls.
// If ctx ends first, it cancels the writes that are left and says how many those were.
func (d *Drainer) Drain(ctx context.Context) error {
	for ctx.Err() == nil {
		left := d.left()
		if len(left) == 0 {
			return nil
		}
		for _, w := range left {
			select {
			case <-w.done:
				d.remove(w)
			case <-ctx.Done():
			}
		}
	}
	left := d.left()
	if len(left) == 0 {
		return nil
	}
	for _, w := range left {
		w.cancel()
	}
	cleanedUp := time.Now().Add(grace)
	for _, w := range left {
		sleepUnless(context.Background(), time.Until(cleanedUp), w.done)
	}
	return fmt.Errorf("middleware: cancelled %d unfinished writes: %w", len(left), ctx.Err())
}

func (d *Drainer) left() []*write {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.running))
}

// add and remove do nothing on a nil Drainer.
func (d *Drainer) add(w *write) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running == nil {
		d.running = map[*write]struct{}{}
	}
	d.running[w] = struct{}{}
}

func (d *Drainer) remove(w *write) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.running, w)
}
