package local

import (
	"cmp"
	"os"
	"runtime"
)

// syncFolder makes a folder's entries durable. Windows has no such call.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return syncAndClose(folder)
}

func syncAndClose(file *os.File) error { return cmp.Or(file.Sync(), file.Close()) }
