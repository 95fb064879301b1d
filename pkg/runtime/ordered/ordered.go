// Package ordered works on a stream in parallel and keeps its order.
package ordered

import (
	"context"
	"iter"
	"sync"
)

// Of returns a list as a stream that never fails.
func Of[T any](list []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range list {
			if !yield(item, nil) {
				return
			}
		}
	}
}

type outcome[T any] struct {
	value T
	err   error
}

// A slow item holds up the stream only once this many for each worker are done behind it.
const lookahead = 16

// Map yields convert's result for each item, working on atOnce of them at a time. It stops after the first error.
func Map[In, Out any](
	ctx context.Context, atOnce int, items iter.Seq2[In, error], convert func(context.Context, In) (Out, error),
) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		var working sync.WaitGroup
		defer working.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		slots := make(chan struct{}, atOnce)
		var queue []chan outcome[Out]
		yieldOldest := func() bool {
			oldest := <-queue[0]
			queue = queue[1:]
			return yield(oldest.value, oldest.err) && oldest.err == nil
		}
		for item, err := range items {
			done := make(chan outcome[Out], 1)
			queue = append(queue, done)
			if err != nil {
				done <- outcome[Out]{err: err}
				break
			}
			slots <- struct{}{}
			working.Go(func() {
				value, err := convert(ctx, item)
				done <- outcome[Out]{value, err}
				<-slots
			})
			for len(queue) > 0 && (len(queue[0]) > 0 || len(queue) > atOnce*lookahead) {
				if !yieldOldest() {
					return
				}
			}
		}
		for len(queue) > 0 {
			if !yieldOldest() {
				return
			}
		}
	}
}
