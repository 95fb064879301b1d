package owndb

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
)

// headTokens is how many of a statement's first tokens are kept. It is enough to tell what the statement is.
const headTokens = 12

// statement is one SQL statement of a script, one psql command, or one line of a tool's messages.
type statement struct {
	text string
	line int
	// head is its first tokens, and tail its last three. Bare words are in lower case.
	head, tail []token
	// fromStdin says that it holds the words FROM STDIN.
	fromStdin bool
}

type token struct {
	text string
	// offset is where it starts in the statement's text.
	offset int
}

// splitter splits a script where psql would, and holds one statement in memory at a time.
//
// Package syntax cannot do this. Its scanner takes only a whole text, stops at what is not SQL, such as COPY's rows
// and psql's commands, and cannot read strings with standard_conforming_strings off. So the splitter knows as much of
// SQL as can hide a semicolon: quotes, comments, parentheses and BEGIN ATOMIC.
type splitter struct {
	in   *bufio.Reader
	line int
	// rest is the unread part of the current line, which buffer holds.
	rest, buffer []byte
	// crlf is set when the first line ends in CRLF. In other files such a pair is data.
	crlf bool
	// escapes reports whether a backslash escapes in ordinary strings, as it does in old dumps.
	escapes func() bool

	text    []byte
	current statement
	// parens and blocks count open parentheses, and open BEGIN ATOMIC bodies with the CASEs inside them.
	parens, blocks int
}

var errBinary = errors.New("this is neither SQL text nor a dump of pg_dump: it holds a NUL byte")

// toolMessage starts a line that pg_dump wrote to standard error, which is often saved along with the dump.
var toolMessage = regexp.MustCompile(`^pg_(dump|dumpall|restore):`)

func (s statement) isToolMessage() bool { return toolMessage.MatchString(s.text) }

// readLine makes the next line current. It returns io.EOF after the last one.
func (s *splitter) readLine() error {
	s.buffer = s.buffer[:0]
	for more := true; more; {
		part, err := s.in.ReadSlice('\n')
		s.buffer = append(s.buffer, part...)
		more = errors.Is(err, bufio.ErrBufferFull)
		if bytes.IndexByte(part, 0) >= 0 {
			s.line++
			return errBinary
		}
		if err != nil && !more && (!errors.Is(err, io.EOF) || len(s.buffer) == 0) {
			return err
		}
	}
	s.line++
	body, crlf := bytes.CutSuffix(s.buffer, []byte("\r\n"))
	if s.line == 1 {
		s.crlf = crlf
	}
	if crlf && s.crlf {
		s.buffer = append(s.buffer[:len(body)], '\n')
	}
	s.rest = s.buffer
	return nil
}

// next returns the next statement, or io.EOF. With another error, the statement holds only the line at fault.
func (s *splitter) next() (statement, error) {
	s.text, s.current, s.parens, s.blocks = s.text[:0], statement{}, 0, 0
	for {
		if len(s.rest) == 0 {
			if err := s.readLine(); errors.Is(err, io.EOF) && s.started() {
				return s.finish(), nil
			} else if err != nil {
				return statement{line: s.line}, err
			}
		}
		if !s.started() {
			s.text, s.current.line = s.text[:0], s.line
		}
		line := s.line
		ended, err := s.step()
		if err != nil {
			return statement{line: line}, err
		}
		if ended && s.started() {
			return s.finish(), nil
		}
	}
}

func (s *splitter) started() bool { return len(s.current.head) > 0 }

func (s *splitter) finish() statement {
	s.current.text = string(s.text)
	return s.current
}

func (s *splitter) take(n int) {
	s.text = append(s.text, s.rest[:n]...)
	s.rest = s.rest[n:]
}

// takeLine takes the rest of the line, which for PostgreSQL also ends at a lone carriage return.
func (s *splitter) takeLine() {
	line, _, _ := bytes.Cut(s.rest, []byte("\r"))
	s.take(len(line))
}

// step reads one token, comment or space, and reports whether it ended the statement.
func (s *splitter) step() (ended bool, err error) {
	start := len(s.text)
	switch c := s.rest[0]; {
	case c <= ' ':
		s.take(1)
		return false, nil
	case bytes.HasPrefix(s.rest, []byte("--")):
		s.takeLine()
		return false, nil
	case bytes.HasPrefix(s.rest, []byte("/*")):
		return false, s.comment()
	case c == ';' && s.parens == 0 && s.blocks == 0:
		s.rest = s.rest[1:]
		return true, nil
	case !s.started() && (c == '\\' || c == 'p' && toolMessage.Match(s.rest)):
		s.takeLine()
		for _, word := range strings.Fields(string(s.text)) {
			s.current.head = append(s.current.head, token{text: word})
		}
		return true, nil
	case c == '\'':
		prefixed := start > 0 && s.text[start-1]|0x20 == 'e' && s.previous() == "e"
		err = s.quoted(c, prefixed || s.escapes())
	case c == '"':
		err = s.quoted(c, false)
	case c == '$':
		err = s.dollarQuoted()
	case isWordByte(c):
		s.word()
		return false, nil
	case c == '(':
		s.parens++
		s.take(1)
	case c == ')':
		s.parens = max(s.parens-1, 0)
		s.take(1)
	default:
		s.take(1)
	}
	s.note(string(s.text[start:min(len(s.text), start+maxTokenBytes)]), start)
	return false, err
}

// maxTokenBytes keeps a name whole and spares copying a long string.
const maxTokenBytes = 128

func (s *splitter) note(text string, offset int) {
	c := &s.current
	if len(c.head) < headTokens {
		c.head = append(c.head, token{text, offset})
	}
	if len(c.tail) == 3 {
		c.tail = append(c.tail[:0], c.tail[1:]...)
	}
	c.tail = append(c.tail, token{text, offset})
}

func (s *splitter) previous() string {
	if !s.started() {
		return ""
	}
	return s.current.tail[len(s.current.tail)-1].text
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func (s *splitter) word() {
	n := 1
	for n < len(s.rest) && (isWordByte(s.rest[n]) || s.rest[n] == '$') {
		n++
	}
	word, previous := strings.ToLower(string(s.rest[:n])), s.previous()
	switch {
	case previous == "." || previous == "as": // A keyword here is a name.
	case word == "stdin" && previous == "from":
		s.current.fromStdin = true
	case word == "atomic" && previous == "begin", word == "case" && s.blocks > 0:
		s.blocks++
	case word == "end" && s.blocks > 0:
		s.blocks--
	}
	s.note(word, len(s.text))
	s.take(n)
}
