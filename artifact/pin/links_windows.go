package pin

import (
	"math"
	"syscall"
)

// links takes a file that cannot be asked to have many names.
func links(f *File) int {
	file, err := f.dir.root.Open(f.Info.Name())
	if err != nil {
		return math.MaxInt
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil {
		return math.MaxInt
	}
	return int(info.NumberOfLinks)
}
