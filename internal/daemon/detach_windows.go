package daemon

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Detach prepares cmd to outlive this process and its terminal.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
