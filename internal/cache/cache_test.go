package cache_test

import (
	"context"
	"errors"
	"testing"

	"github.com/offprint-dev/offprint/internal/cache"
)

func get(t *testing.T, c *cache.Cache[string, string], key, fallback string) string {
	t.Helper()
	value, err := c.Get(t.Context(), key, func(context.Context) (string, error) { return fallback, nil })
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := cache.New[string](6, func(s string) int64 { return int64(len(s)) })
	c.Put("a", "aaa")
	c.Put("b", "bbb")
	get(t, c, "a", "")
	c.Put("c", "cc")
	c.Put("huge", "1234567")
	if got := get(t, c, "a", "") + get(t, c, "b", "") + get(t, c, "c", "") + get(t, c, "huge", ""); got != "aaacc" {
		t.Errorf("kept %q", got)
	}
}

func TestALoadOvertakenByForgetIsNotKept(t *testing.T) {
	c := cache.New[string, string](10, nil)
	_, _ = c.Get(t.Context(), "k", func(context.Context) (string, error) {
		c.Forget("k")
		return "old", nil
	})
	if got := get(t, c, "k", "new"); got != "new" {
		t.Errorf("got %q", got)
	}
}

func TestFailuresAreNotKept(t *testing.T) {
	c := cache.New[string, string](10, nil)
	_, err := c.Get(t.Context(), "k", func(context.Context) (string, error) { return "", errors.New("no") })
	if got := get(t, c, "k", "yes"); err == nil || got != "yes" {
		t.Errorf("got %v, then %q", err, got)
	}
}
