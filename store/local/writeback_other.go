//go:build !linux

package local

import "os"

// startWriteBack leaves it to the system: only Linux can start writing without waiting for it.
func startWriteBack(*os.File) {}
