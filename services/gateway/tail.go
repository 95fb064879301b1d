package gateway

import "bytes"

// tail is a writer that keeps the end of what it is given. Read it only once the writing has ended.
type tail struct {
	keep, limit, written int
	kept                 []byte
	// flooded is closed once more than limit bytes have been written, unless that is 0.
	flooded chan struct{}
}

func newTail(keep, limit int) *tail {
	return &tail{keep: keep, limit: limit, flooded: make(chan struct{})}
}

func (t *tail) Write(text []byte) (int, error) {
	before := t.overflowed()
	if t.written += len(text); t.overflowed() && !before {
		close(t.flooded)
	}
	if t.kept = append(t.kept, text...); len(t.kept) > 2*t.keep {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.keep:]...)
	}
	return len(text), nil
}

func (t *tail) overflowed() bool { return t.limit > 0 && t.written > t.limit }

// lines returns at most the last keep bytes, without the rest of a line that was cut, unless that is all.
func (t *tail) lines() []byte {
	if t.written <= t.keep {
		return t.kept
	}
	end := t.kept[len(t.kept)-t.keep:]
	if _, rest, _ := bytes.Cut(end, []byte("\n")); len(bytes.TrimSpace(rest)) > 0 {
		return rest
	}
	return end
}
