package syntax

import (
	"errors"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v6"
)

// maxOperatorRun bounds a run of operator characters, over which the scanner takes quadratic time.
const maxOperatorRun = 1000

// Token is a word, sign, constant, quoted name or comment.
type Token struct {
	// Start and End are offsets in bytes.
	Start, End int
	Comment    bool
	// Constant is set for a string or a number, and for the rest of a text that is not valid.
	Constant bool
}

var constants = []pg_query.Token{
	pg_query.Token_SCONST, pg_query.Token_USCONST, pg_query.Token_BCONST, pg_query.Token_XCONST,
	pg_query.Token_ICONST, pg_query.Token_FCONST,
}

// Tokens scans any text. From the first place where it is not valid, such as a quote that never closes, the rest is
// one token.
func Tokens(sql string) (tokens []Token) {
	text := scannable(sql)
	scanned, err := scan(text)
	for err != nil && text != "" {
		end := 0
		if failure, ok := errors.AsType[*parserError](err); ok {
			end = min(max(failure.Cursorpos-1, 0), len(text)-1)
		}
		text = text[:end]
		scanned, err = scan(text)
	}
	for _, t := range scanned.GetTokens() {
		comment := t.GetToken() == pg_query.Token_SQL_COMMENT || t.GetToken() == pg_query.Token_C_COMMENT
		tokens = append(tokens, Token{int(t.GetStart()), int(t.GetEnd()), comment, slices.Contains(constants, t.GetToken())})
	}
	if rest := sql[len(text):]; rest != "" {
		tokens = append(tokens, Token{len(text), len(sql), strings.HasPrefix(rest, "/*"), true})
	}
	return tokens
}

// scannable returns sql as ASCII with the same tokens, so that an error's position is in bytes. It stops short of a
// run of operator characters that is too long.
func scannable(sql string) string {
	text, run := []byte(sql), 0
	for i, c := range text {
		if run++; !isOperator(c) {
			run = 0
		}
		switch {
		case run > maxOperatorRun:
			return string(text[:i-maxOperatorRun])
		case c >= 0x80:
			text[i] = '_'
		case c < ' ' && c != '\n' && c != '\r':
			text[i] = ' '
		}
	}
	return string(text)
}

// Split returns the statements between semicolons, without the space around them. It drops those that hold only
// comments. The text need not be valid SQL.
func Split(sql string) (statements []string) {
	// Text with no semicolon needs no scanner, unless it may start with a comment.
	if text := strings.TrimSpace(sql); !strings.Contains(text, ";") && text != "" && text[0] != '-' && text[0] != '/' {
		return []string{text}
	}
	start, hasCode := 0, false
	for _, t := range Tokens(sql) {
		if sql[t.Start:t.End] != ";" {
			hasCode = hasCode || !t.Comment
			continue
		}
		if hasCode {
			statements = append(statements, strings.TrimSpace(sql[start:t.Start]))
		}
		start, hasCode = t.End, false
	}
	if hasCode {
		statements = append(statements, strings.TrimSpace(sql[start:]))
	}
	return statements
}

// ReplaceNoBreakSpaces repairs SQL that was copied from a web page, since PostgreSQL takes a no-break space for a
// letter. Those in strings, quoted names and comments stay.
func ReplaceNoBreakSpaces(sql string) string {
	const noBreakSpace = "\u00a0"
	if !strings.Contains(sql, noBreakSpace) {
		return sql
	}
	var repaired strings.Builder
	done := 0
	// Two spaces are as many bytes as one no-break space.
	for _, t := range Tokens(strings.ReplaceAll(sql, noBreakSpace, "  ")) {
		repaired.WriteString(strings.ReplaceAll(sql[done:t.Start], noBreakSpace, " ") + sql[t.Start:t.End])
		done = t.End
	}
	return repaired.String() + strings.ReplaceAll(sql[done:], noBreakSpace, " ")
}

// OneLine returns a statement without its comments and final semicolon, and with one space wherever it had any.
// Strings and quoted names stay as they are.
func OneLine(sql string) string { return oneLine(sql, true) }

// WithoutConstants is OneLine with a ? in place of each string and number.
func WithoutConstants(sql string) string { return oneLine(sql, false) }

func oneLine(sql string, keepConstants bool) string {
	var line strings.Builder
	done := 0
	for _, t := range Tokens(sql) {
		if t.Comment {
			continue
		}
		if t.Start > done && line.Len() > 0 {
			line.WriteByte(' ')
		}
		if done = t.End; t.Constant && !keepConstants {
			line.WriteByte('?')
		} else {
			line.WriteString(sql[t.Start:t.End])
		}
	}
	return strings.TrimRight(line.String(), "; ")
}
