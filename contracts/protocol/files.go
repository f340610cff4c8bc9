package protocol

// Operations on the files of a working folder.
var (
	// FileSearch finds files and folders that git does not ignore, the best match first.
	FileSearch = op[FileSearchParams, Page[FileMatch]]("file/search")
	// FileCreate writes new files, all or none. One that exists gives CodeConflict.
	FileCreate = op[FileCreateParams, Empty]("file/create")
)

// FileSearchParams asks for the paths that hold the characters of Query in order.
type FileSearchParams struct {
	Place
	Query string `json:"query"`
	// Limit is 20 by default, and at most 200.
	Limit int `json:"limit,omitempty"`
}

// FileMatch is one result of FileSearch.
type FileMatch struct {
	// Path leads from the working folder, with forward slashes. That of a folder ends in one.
	Path string `json:"path"`
}

// FileCreateParams holds files that a person has agreed to.
type FileCreateParams struct {
	Place
	Files []File `json:"files"`
}

// File is a text file with its content.
type File struct {
	// Path is relative, with forward slashes.
	Path string `json:"path"`
	Text string `json:"text"`
}
