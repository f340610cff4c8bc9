package domain

// Quirk is something about a server or a model that shows only when it refuses a request.
type Quirk uint8

// The quirks, which combine as a set.
const (
	NoImages       Quirk = 1 << iota // images have to be left out
	Alternating                      // the user may not speak twice in a row
	StaleReasoning                   // the signed reasoning so far is no longer taken, as after a change of account
	NoSummaries                      // the account may not ask for summaries of reasoning
	CallsAnyway                      // asking in words for text alone is not enough
	NoEfforts                        // thinking is only on or off
)

var (
	imageWords = lazy(`image(_url| input)? is (not|only) supported|not support (image|vision|multimodal)|unknown variant .image_url|` +
		`not a multimodal|that support image input|could not process image|required for image input`)
	alternateWords = lazy(`roles must alternate|successive user`)
	staleWords     = lazy(`encrypted content .*could not be (verified|decrypted)|invalid .?signature.? in .?thinking`)
	summaryWords   = lazy(`verified to generate reasoning summaries`)
	effortWords    = lazy(`think value .* is not supported`)
)

func quirkIn(message string) Quirk {
	switch {
	case imageWords().MatchString(message):
		return NoImages
	case alternateWords().MatchString(message):
		return Alternating
	case staleWords().MatchString(message):
		return StaleReasoning
	case summaryWords().MatchString(message):
		return NoSummaries
	case effortWords().MatchString(message):
		return NoEfforts
	}
	return 0
}
