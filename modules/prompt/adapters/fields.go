package adapters

import "github.com/lintel/lintel/modules/prompt/domain"

// Fields splits a Markdown file into its front matter, with lower-case keys and each value on one line, and its body.
func Fields(data []byte) (map[string]string, string, error) {
	text, err := decode(data)
	if err != nil {
		return nil, "", err
	}
	return domain.Fields(text)
}
