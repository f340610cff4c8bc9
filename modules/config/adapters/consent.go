package adapters

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	config "github.com/lintel/lintel/modules/config/contract"
)

// Awaiting answers protocol.TrustRead.
func Awaiting(l config.Loader) (protocol.Trust, error) {
	project, err := l.Project()
	trust := protocol.Trust{Root: project.Root}
	if err != nil || project.Trusted || len(project.Files) == 0 {
		return trust, err
	}
	trust.Digest = placedDigest(project)
	for _, name := range slices.Sorted(maps.Keys(project.Files)) {
		trust.Files = append(trust.Files, protocol.File{Path: name, Text: strings.ToValidUTF8(string(project.Files[name]), "\uFFFD")})
	}
	return trust, nil
}

// Give answers protocol.TrustGive.
func Give(l config.Loader, shown string) error {
	project, err := l.Project()
	if err != nil {
		return err
	}
	if placedDigest(project) != shown {
		return protocol.Errorf(protocol.CodeConflict, "the settings of %s have changed since they were shown", project.Root)
	}
	return l.Trust(project)
}

func placedDigest(project config.Project) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(digest(project.Files)+project.Root)))
}
