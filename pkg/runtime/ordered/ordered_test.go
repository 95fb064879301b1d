package ordered

import (
	"context"
	"errors"
	"slices"
	"testing"

	"go.uber.org/goleak"
)

func TestMapKeepsTheOrderAndStopsAtTheFirstError(t *testing.T) {
	defer goleak.VerifyNone(t)
	second, errBad := make(chan struct{}), errors.New("bad")
	double := func(ctx context.Context, n int) (int, error) {
		switch n {
		case 0:
			<-second
		case 1:
			close(second)
		case 3:
			return 0, errBad
		case 4:
			<-ctx.Done()
		}
		return 2 * n, nil
	}
	var got []int
	var last error
	for n, err := range Map(t.Context(), 3, Of([]int{0, 1, 2, 3, 4, 5}), double) {
		got, last = append(got, n), err
	}
	if !slices.Equal(got, []int{0, 2, 4, 0}) || !errors.Is(last, errBad) {
		t.Errorf("got %v and %v", got, last)
	}
}
