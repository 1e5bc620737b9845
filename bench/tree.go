package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// treeMemory is the memory of a process and all below it, in bytes. A page that
// several share, as a browser's processes do, is split among them.
func treeMemory(pid int) (total float64) {
	// A process may end at any moment, and then counts for nothing.
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	if kib, err := numberAfter(string(rollup), "Pss:"); err == nil {
		total = kib * 1024
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(word)
			total += treeMemory(child)
		}
	}
	return total
}
