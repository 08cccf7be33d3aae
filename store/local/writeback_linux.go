package local

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteBack asks for a file's dirty pages to be written, without waiting. Sync reports failures.
func startWriteBack(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
