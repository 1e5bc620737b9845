package service

import "sync"

// Caches knows what holds artifacts' content in memory, so that a purge can empty it.
type Caches struct {
	mu     sync.Mutex
	clears []func()
}

// Add registers the functions that empty some caches.
func (c *Caches) Add(clears ...func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clears = append(c.clears, clears...)
}

// Clear empties them all.
func (c *Caches) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, empty := range c.clears {
		empty()
	}
}
