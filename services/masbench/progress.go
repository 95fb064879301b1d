package main

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
)

const (
	barWidth  = 24
	clearLine = "\r\x1b[K"
	// Without a terminal, progress is a line in the log now and then.
	progressLineEvery = 10 * time.Second
)

// progress shows how far a run has come.
type progress struct {
	out      io.Writer
	live     bool
	drawn    *atomic.Bool
	began    time.Time
	printed  time.Time
	atOutset int32
}

func newProgress(out io.Writer, drawn *atomic.Bool, wanted bool) *progress {
	if !wanted {
		out = io.Discard
	}
	return &progress{out: out, drawn: drawn, live: isTerminal(out), began: time.Now(), printed: time.Now(), atOutset: -1}
}

func (p *progress) show(s experiment.Status) {
	if p.atOutset < 0 {
		p.atOutset = s.Stored
	}
	elapsed := time.Since(p.began)
	text := fmt.Sprintf("%d/%d trials, %d in flight, %s", s.Stored, s.Planned, s.InFlight, elapsed.Round(time.Second))
	if done := s.Stored - p.atOutset; done > 0 && elapsed > 2*time.Second {
		left := time.Duration(float64(elapsed) / float64(done) * float64(s.Planned-s.Stored))
		text += fmt.Sprintf(", about %s left", left.Round(time.Second))
	}
	if p.live {
		filled := int(int64(s.Stored) * barWidth / int64(max(s.Planned, 1)))
		fmt.Fprintf(p.out, clearLine+"%s%s %s", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), text)
		p.drawn.Store(true)
	} else if time.Since(p.printed) >= progressLineEvery {
		fmt.Fprintln(p.out, text)
		p.printed = time.Now()
	}
}

func (p *progress) clear() {
	if p.drawn.Swap(false) {
		fmt.Fprint(p.out, clearLine)
	}
}
