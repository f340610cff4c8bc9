package adapters

import "os"

// CheckHome says why the state folder takes no new files.
func CheckHome(home string) error {
	probe, err := os.MkdirTemp(home, "probe")
	if err != nil {
		return err
	}
	return os.Remove(probe)
}
