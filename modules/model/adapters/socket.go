package adapters

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/coder/websocket"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	socketLife = 55 * time.Minute // the server ends a connection at 60
	maxBreaks  = 2
)

var (
	errNoSocket = errors.New("WebSocket does not work here")
	errExpired  = errors.New("the connection has expired")
)

// socket carries the Responses wire over a WebSocket. The server remembers the connection's last
// response, so a request that continues from it holds only the new items.
type socket struct {
	life       context.Context
	endpoint   *endpoint
	transcript *transcript

	turn   chan struct{} // holds a value while a request or a warm-up uses the rest
	link   *link
	breaks int // in a row
}

// link is one connection, with what the server remembers on it.
type link struct {
	conn   *websocket.Conn
	close  context.CancelFunc
	opened time.Time
	frames chan []byte // closed when the connection is

	previous string // a response's id
	// sum is the checksum of that response's request, and answer is its reply. A warm-up has neither.
	sum    uint32
	answer *protocol.Message
}

func newSocket(life context.Context, e *endpoint, t *transcript) *socket {
	return &socket{life: life, endpoint: e, transcript: t, turn: make(chan struct{}, 1)}
}

// warm connects, and has the server read the system prompt and the tools.
func (s *socket) warm(req model.Request) {
	select {
	case s.turn <- struct{}{}:
	default:
		return
	}
	// A transcript of its own keeps this from undoing what the first request has encoded meanwhile.
	req.History = nil
	apart := &transcript{choice: s.transcript.choice, wire: &responses{choice: s.transcript.choice}}
	go func() {
		defer func() { <-s.turn }()
		ctx, cancel := context.WithTimeout(s.life, warmTime)
		defer cancel()
		if s.link == nil && s.connect(ctx, req.ThreadID) == nil {
			if _, err := s.exchange(ctx, apart, draft{req: req, observe: func(model.Progress) {}}, func() {}); err != nil {
				s.drop()
			}
		}
	}()
}

// stream gives errNoSocket if the request has to go by HTTP.
func (s *socket) stream(ctx context.Context, begin draft, alive func()) (model.Reply, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return model.Reply{}, ctx.Err()
	}
	for {
		if s.link != nil && time.Since(s.link.opened) > socketLife {
			s.drop()
		}
		fresh := s.link == nil
		if fresh {
			if err := s.connect(ctx, begin.req.ThreadID); err != nil {
				return model.Reply{}, err
			}
		}
		reply, err := s.exchange(ctx, s.transcript, begin, alive)
		if err == nil {
			s.breaks = 0
			return reply, nil
		}
		s.drop()
		if !errors.Is(err, errExpired) {
			return model.Reply{}, err
		}
		if fresh {
			s.breaks = maxBreaks
		}
	}
}

func (s *socket) connect(ctx context.Context, thread string) error {
	if s.breaks >= maxBreaks {
		return errNoSocket
	}
	dialing, cancel := context.WithTimeout(ctx, warmTime)
	defer cancel()
	header := s.endpoint.header(thread)
	header.Set("OpenAI-Beta", "responses_websockets=2026-02-06")
	//nolint:bodyclose // Dial owns the body
	conn, _, err := websocket.Dial(dialing, s.endpoint.url.String(), &websocket.DialOptions{HTTPClient: s.endpoint.web, HTTPHeader: header})
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if err != nil {
		s.breaks = maxBreaks // HTTP will say what is wrong, if anything else is
		return errNoSocket
	}
	conn.SetReadLimit(maxEvent)
	life, end := context.WithCancel(s.life)
	s.link = &link{conn: conn, close: end, opened: time.Now(), frames: make(chan []byte, 16)}
	go s.link.read(life)
	return nil
}

// read runs between requests too, since it is what answers the server's pings.
func (l *link) read(ctx context.Context) {
	defer close(l.frames)
	defer func() { _ = l.conn.CloseNow() }()
	for {
		_, frame, err := l.conn.Read(ctx)
		if err != nil {
			return
		}
		select {
		case l.frames <- frame:
		case <-ctx.Done():
			return
		}
	}
}

func (s *socket) drop() {
	s.link.close()
	s.link = nil
}

// exchange gives errExpired if the request may be sent again, whole, on a new connection.
// A request without a history is a warm-up.
func (s *socket) exchange(ctx context.Context, t *transcript, begin draft, alive func()) (model.Reply, error) {
	l, generate := s.link, len(begin.req.History) > 0
	request, err := t.encode(begin.req, func(fields object, entries []entry) []entry {
		fields["type"], fields["stream"] = "response.create", nil
		if !generate {
			fields["generate"] = false
			return nil
		}
		known := slices.IndexFunc(entries, func(e entry) bool { return e.message == l.answer })
		if l.previous == "" || l.answer != nil && (known < 1 || entries[known-1].sum != l.sum) {
			return entries
		}
		fields["previous_response_id"] = l.previous
		return entries[known+1:]
	})
	if err != nil {
		return model.Reply{}, err
	}
	if l.conn.Write(ctx, websocket.MessageText, bytes.Join(request.body, nil)) != nil {
		return model.Reply{}, errExpired
	}
	decoder := &responsesDecoder{draft: begin}
	for size, last := 0, false; !last; {
		select {
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		case frame, open := <-l.frames:
			if !open && size == 0 {
				return model.Reply{}, errExpired
			}
			if size += len(frame); !open || size > maxStream {
				s.breaks++
				return model.Reply{}, domain.Faultf(domain.Passing, "the WebSocket closed before the reply's end")
			}
			alive()
			last, err = decoder.event(frame)
			if err = cmp.Or(err, decoder.excess()); err != nil {
				if size == len(frame) && expired(frame) {
					err = errExpired
				}
				return model.Reply{}, err
			}
		}
	}
	reply, err := decoder.reply()
	l.previous, l.sum, l.answer = "", request.sum, nil
	if err == nil && decoder.verbatim {
		l.previous = decoder.end.ID
	}
	if generate {
		l.answer = reply.Message
	}
	return reply, err
}

func expired(event []byte) bool {
	return bytes.Contains(event, []byte("previous_response_not_found")) || bytes.Contains(event, []byte("websocket_connection_limit_reached"))
}
