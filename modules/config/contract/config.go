// Package config is where settings come from, and which of them are trusted.
package config

// Sources names the places that settings are read from.
type Sources struct {
	// Home is Lintel's state folder, which holds the user's config.yaml and the record of trust.
	Home string
	// Dir is the working folder. The project's .lintel folder is found from it.
	Dir string
	// Environ holds LINTEL_* variables and the values for ${VAR}, as os.Environ gives them.
	Environ []string
	// Overrides are the key=value pairs of -c, with dots between nested keys. The last one wins.
	Overrides []string
}

// Loader reads the settings of one working folder.
type Loader interface {
	// Load fills the struct that into points to, by its json tags, from the overrides, over LINTEL_*
	// variables, over a trusted .lintel/config.yaml, over the user's config.yaml, over what into
	// already holds. Bad settings give a *protocol.Error with CodeInvalid, which names the source,
	// the place and the likely fix, and quotes no other line.
	//
	// Fields may be text, booleans, signed numbers, and structs, pointers, slices and maps of these.
	// ${VAR} is replaced everywhere but under a field tagged `config:"literal"`. Under one tagged
	// `config:"additive"`, a list has the items of every source, the strongest first. A scalar type may
	// check itself as an encoding.TextUnmarshaler; its error is shown, so must not hold a secret.
	Load(into any) error
	// Project returns what the repository brings with it.
	Project() (Project, error)
	// Trust records the user's yes to exactly this content, which may be none, in place of what has lapsed.
	Trust(project Project) error
}

// Project is a repository's own settings. They do nothing until the user trusts them.
type Project struct {
	Root string
	// Files maps slash-separated paths from Root to their content: all under .lintel,
	// .mcp.json, and the scripts that it or config.yaml names. Trusted vouches for these bytes, so use them
	// and do not read the disk again.
	// Files is empty if the repository brings none.
	Files   map[string][]byte
	Trusted bool
	// Changed says that the user has trusted other content here.
	Changed bool
	// Lapsed says why settings or rules that the user trusted for the working folder no longer apply. A command
	// may have seen to that, so no thread may open until the user has answered. It is empty otherwise.
	Lapsed string
}
