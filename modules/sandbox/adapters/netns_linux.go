package adapters

import (
	"cmp"
	"errors"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// A socket stays in the network namespace in which it was made. So the holder makes them, and the
// agent listens and connects with them, while nothing else joins the two networks.

func (h *holder) network() network { return h }

func (*holder) shared() bool { return false }

func (h *holder) listen(port int) (net.Listener, error) {
	file, err := h.socket(unix.AF_INET)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	fd := int(file.Fd())
	if err := unix.Bind(fd, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return nil, os.NewSyscallError("bind", err)
	}
	if err := unix.Listen(fd, unix.SOMAXCONN); err != nil {
		return nil, os.NewSyscallError("listen", err)
	}
	return net.FileListener(file)
}

// dial tries both loopback addresses, since many servers take "localhost" to mean ::1.
func (h *holder) dial(port int) (net.Conn, error) {
	conn, err := h.connect(unix.AF_INET, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}})
	if err != nil {
		return h.connect(unix.AF_INET6, &unix.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}})
	}
	return conn, nil
}

func (h *holder) connect(family byte, address unix.Sockaddr) (net.Conn, error) {
	file, err := h.socket(family)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Connect(int(file.Fd()), address)
	}
	if err != nil && !errors.Is(err, unix.EISCONN) {
		return nil, os.NewSyscallError("connect", err)
	}
	return net.FileConn(file)
}

func (h *holder) socket(family byte) (*os.File, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.send(family); err != nil {
		return nil, err
	}
	_, files, err := receiveFiles(int(h.control.Fd()))
	if len(files) != 1 {
		return nil, cmp.Or(err, errors.New("the sandbox's holder could make no socket"))
	}
	return files[0], nil
}

// lendSocket is the holder's side of socket.
func lendSocket(family byte) {
	fd, err := unix.Socket(int(family), unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		_ = sendFiles(0, family)
		return
	}
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	_ = sendFiles(0, family, file) // an agent that is gone shows in the next request
}

func sendFiles(socket int, kind byte, files ...*os.File) error {
	var fds []int
	for _, file := range files {
		fds = append(fds, int(file.Fd()))
	}
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	return unix.Sendmsg(socket, []byte{kind}, rights, nil, unix.MSG_NOSIGNAL)
}

func receiveFiles(socket int) (kind byte, files []*os.File, err error) {
	data, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4*pipeCount))
	n, size, _, _, err := unix.Recvmsg(socket, data, control, unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EINTR) {
		return receiveFiles(socket)
	}
	if err != nil || n == 0 {
		return 0, nil, cmp.Or(err, errClosed)
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
		fds, _ := unix.ParseUnixRights(&messages[0])
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	return data[0], files, nil
}
