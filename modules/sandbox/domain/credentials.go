package domain

import "path/filepath"

// Credentials lists where programs usually keep keys and tokens, given the user's home folder and
// a way to read the variables that move them.
func Credentials(home string, variable func(string) string) []string {
	var paths []string
	add := func(dir string, names ...string) {
		for _, name := range names {
			if filepath.IsAbs(dir) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	add(home, ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".oci", ".docker/config.json", ".password-store",
		".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".vault-token",
		".gem/credentials", ".terraform.d/credentials.tfrc.json", ".local/share/keyrings", "Library/Keychains",
		".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".codex/auth.json", ".claude/.credentials.json")
	for _, dir := range []string{filepath.Join(home, ".config"), variable("XDG_CONFIG_HOME")} {
		add(dir, "gh", "glab-cli", "gcloud", "op", "doctl", "rclone", "sops", "git/credentials", "containers/auth.json")
	}
	if roaming := variable("APPDATA"); roaming != "" { // Windows
		add(home, "_netrc")
		add(roaming, "GitHub CLI", "gcloud", "doctl", "rclone", "sops", "gnupg", "postgresql/pgpass.conf", "terraform.d/credentials.tfrc.json")
	}
	for _, dir := range []string{filepath.Join(home, ".cargo"), variable("CARGO_HOME")} {
		add(dir, "credentials", "credentials.toml")
	}
	for _, name := range []string{"GNUPGHOME", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS"} {
		add(variable(name), ".")
	}
	return paths
}
