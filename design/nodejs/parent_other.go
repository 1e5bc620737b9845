//go:build !linux

package nodejs

import "os/exec"

func dieWithParent(*exec.Cmd) {}
