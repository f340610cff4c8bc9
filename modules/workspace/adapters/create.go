package adapters

import (
	"errors"
	"fmt"
	"os"
)

// Create writes new files below dir, all or none. It fails with fs.ErrExist rather than replace one.
func Create(dir string, files map[string]string) (err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("create files: %w", err)
	}
	defer root.Close()
	var made []string
	for name, text := range files {
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err == nil {
			made = append(made, name)
			_, err = file.WriteString(text)
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			for _, name := range made {
				err = errors.Join(err, root.Remove(name))
			}
			return fmt.Errorf("create files: %w", err)
		}
	}
	return nil
}
