package owndb

import (
	"bytes"
	"errors"
	"io"
)

// This file reads the parts of a script that may span lines: quoted text, comments and COPY data.

// more makes sure that there is something to read inside a construct that is still open.
func (s *splitter) more(construct string) error {
	if len(s.rest) > 0 {
		return nil
	}
	err := s.readLine()
	if errors.Is(err, io.EOF) {
		return errors.New("the " + construct + " that starts here never ends")
	}
	return err
}

func (s *splitter) quoted(quote byte, escapes bool) error {
	stops := string(quote)
	if escapes {
		stops += `\`
	}
	for s.take(1); ; {
		if err := s.more("quoted text"); err != nil {
			return err
		}
		switch i := bytes.IndexAny(s.rest, stops); {
		case i < 0:
			s.take(len(s.rest))
		case s.rest[i] == '\\' || i+1 < len(s.rest) && s.rest[i+1] == quote:
			s.take(min(i+2, len(s.rest)))
		default:
			s.take(i + 1)
			return nil
		}
	}
}

// dollarQuoted reads $tag$...$tag$, or a lone dollar sign.
func (s *splitter) dollarQuoted() error {
	n := 1
	for n < len(s.rest) && isWordByte(s.rest[n]) {
		n++
	}
	if n == len(s.rest) || s.rest[n] != '$' || s.rest[1] >= '0' && s.rest[1] <= '9' {
		s.take(1)
		return nil
	}
	tag := bytes.Clone(s.rest[:n+1])
	for s.take(len(tag)); ; s.take(len(s.rest)) {
		if err := s.more("dollar-quoted text"); err != nil {
			return err
		}
		if i := bytes.Index(s.rest, tag); i >= 0 {
			s.take(i + len(tag))
			return nil
		}
	}
}

func (s *splitter) comment() error {
	s.take(2)
	for depth := 1; depth > 0; {
		if err := s.more("comment"); err != nil {
			return err
		}
		switch {
		case bytes.HasPrefix(s.rest, []byte("/*")):
			depth++
			s.take(2)
		case bytes.HasPrefix(s.rest, []byte("*/")):
			depth--
			s.take(2)
		default:
			s.take(1)
		}
	}
	return nil
}

// copyData reads the lines that follow COPY ... FROM stdin, up to the line \. that ends them.
type copyData struct {
	*splitter
	ended bool
	err   error
}

func (d *copyData) Read(p []byte) (int, error) {
	n := 0
	for n < len(p) && !d.ended {
		if len(d.rest) == 0 {
			if d.err = d.more("COPY data"); d.err != nil {
				return n, d.err
			}
			if d.ended = string(bytes.TrimRight(d.rest, "\r\n")) == `\.`; d.ended {
				d.rest = nil
			}
		}
		copied := copy(p[n:], d.rest)
		d.rest, n = d.rest[copied:], n+copied
	}
	if d.ended {
		return n, io.EOF
	}
	return n, nil
}
