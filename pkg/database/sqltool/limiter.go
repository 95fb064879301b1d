package sqltool

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	// headerBytes is a message's type and length. rowHeaderBytes adds a row's count of columns.
	headerBytes, rowHeaderBytes = 5, 7
	// bufferBytes is also as much of an error or a notice as is kept, since one may quote a value of any size.
	bufferBytes = 32 << 10
)

// messageLimiter is what pgx reads the server's messages from. It empties a row and clips an error that is too long
// to hold. pgx's own limit, SetMaxBodyLen, cannot skip a message: it ends the connection, and a snapshot with it.
type messageLimiter struct {
	in *bufio.Reader
	// maxRowBytes is the size above which a row is emptied. rowBytes is the size that the latest row had.
	maxRowBytes, rowBytes int64
	// message is what pgx has yet to read of the current message.
	message io.LimitedReader
	// skip is the length of a replaced message. It is discarded only when the next one is wanted.
	skip int
}

func (l *messageLimiter) buildFrontend(r io.Reader, w io.Writer) *pgproto3.Frontend {
	*l = messageLimiter{in: bufio.NewReaderSize(r, bufferBytes), maxRowBytes: bufferBytes}
	return pgproto3.NewFrontend(l, w)
}

// Read never goes past the end of a message, so that rowBytes is that of the row which pgx has just returned.
func (l *messageLimiter) Read(p []byte) (int, error) {
	if l.message.N == 0 {
		if err := l.nextMessage(); err != nil {
			return 0, err
		}
	}
	return l.message.Read(p)
}

func (l *messageLimiter) nextMessage() error {
	if _, err := l.in.Discard(l.skip); err != nil {
		return err
	}
	header, err := l.in.Peek(headerBytes)
	if err != nil {
		return err
	}
	kind, size := header[0], 1+int64(binary.BigEndian.Uint32(header[1:]))
	l.message, l.rowBytes, l.skip = io.LimitedReader{R: l.in, N: size}, size-rowHeaderBytes, 0
	kept := headerBytes
	if (kind == 'E' || kind == 'N') && size > bufferBytes {
		kept = bufferBytes
	} else if kind != 'D' || l.rowBytes <= l.maxRowBytes {
		return nil
	}
	head, err := l.in.Peek(kept)
	if err != nil {
		return err
	}
	// The two zeros are a row's count of columns, or the ends of an error's last field and of its list.
	short := append(bytes.Clone(head), 0, 0)
	binary.BigEndian.PutUint32(short[1:], uint32(kept+1))
	l.message, l.skip = io.LimitedReader{R: bytes.NewReader(short), N: int64(len(short))}, int(size)
	return nil
}
