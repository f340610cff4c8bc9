package protocol

// Version is that of the protocol. It rises only with a change that breaks clients.
const Version = 1

// MaxMessage is the most bytes of a message to a server.
const MaxMessage = 32 << 20

// Initialize is the first request of a connection to a server.
var Initialize = op[InitializeParams, InitializeResult]("initialize")

// InitializeParams says who a client is.
type InitializeParams struct {
	ClientInfo ClientInfo `json:"clientInfo"`
	// Lintel asks for the messages of this package. A client that leaves it out gets Codex's.
	Lintel *Dialect `json:"lintel,omitempty"`
}

// ClientInfo names a client's program.
type ClientInfo struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

// Dialect is what a client of Lintel's own protocol asks for.
type Dialect struct {
	// Protocol is the Version that the client speaks. Any other than the server's gives CodeConflict.
	Protocol int `json:"protocol"`
	// ClientID is a random text that a client keeps over its connections. It keeps its leases by it, and
	// a request that it sends again under the same id is answered without being run again.
	ClientID string `json:"clientId,omitempty"`
	// Device is the label by which other clients know the owner of a turn, such as "phone".
	Device string `json:"device,omitempty"`
	// Delivery is continuous by default.
	Delivery Delivery `json:"delivery,omitempty"`
	// Cwd is the folder on the server's host that this client means by an empty cwd, in a Place and in a
	// new thread. It may start with ~/.
	Cwd string `json:"cwd,omitempty"`
}

// Delivery is how a client gets the text that streams.
type Delivery string

// The delivery profiles.
const (
	DeliveryContinuous Delivery = "continuous" // every 30 ms, with the output of commands
	DeliveryReplayable Delivery = "replayable" // every 150 ms, with OutputProgress in place of OutputDelta
)

// UnmarshalText refuses an unknown profile.
func (d *Delivery) UnmarshalText(text []byte) error {
	return choose(d, text, "delivery", DeliveryContinuous, DeliveryReplayable)
}

// InitializeResult says what a server is.
type InitializeResult struct {
	// UserAgent is lintel/VERSION.
	UserAgent string `json:"userAgent"`
	Protocol  int    `json:"protocol"`
	// ServerID differs for each run of a server. Only the same run knows the requests that it has had.
	ServerID string `json:"serverId"`
	Host     string `json:"host"`
	// Cwd is the absolute path of the folder that an empty cwd means on this connection.
	Cwd string `json:"cwd"`
}
