package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"
)

// Subjects of signals. Each only speeds up what the results database would tell in the end.
const (
	// WakeSubject carries an empty pb.Progress when a run has become ready for a scheduler.
	WakeSubject = "masbench.wake"
	// CancelSubject carries pb.Cancel.
	CancelSubject = "masbench.cancel"
)

// ProgressSubject carries a run's pb.Progress.
func ProgressSubject(run string) string { return "masbench.progress." + run }

// HelloSubject takes a pb.Model that names a provider, and answers with the service's pb.Hello.
func HelloSubject(service string) string { return "masbench.hello." + service }

// ProbeSubject takes a pb.Probe and answers with a pb.ProbeReply.
func ProbeSubject(role string) string { return "masbench.probe." + role }

// ErrNobody is returned by Ask when no process serves the subject.
var ErrNobody = errors.New("no such service is running")

// Signal sends a message to whoever listens now.
func (b *Bus) Signal(subject string, message proto.Message) {
	body, err := proto.Marshal(message)
	if err == nil {
		err = b.Conn.Publish(subject, body)
	}
	if err != nil {
		b.log.Debug("signal lost", zap.String("subject", subject), zap.Error(err))
	}
}

// Ask sends a request and reads one reply.
func (b *Bus) Ask(ctx context.Context, subject string, request, reply proto.Message) error {
	body, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	msg, err := b.Conn.RequestWithContext(ctx, subject, body)
	if errors.Is(err, nats.ErrNoResponders) {
		return ErrNobody
	} else if err != nil {
		return fmt.Errorf("ask %s: %w", subject, err)
	}
	return proto.Unmarshal(msg.Data, reply)
}

type message[T any] interface {
	*T
	proto.Message
}

// Listen calls hear with each signal on a subject, one at a time, until stop is called.
func Listen[T any, M message[T]](b *Bus, subject string, handle func(M)) (stop func(), err error) {
	return subscribe(b, subject, "", func(_ *nats.Msg, signal M) { handle(signal) })
}

// Answer serves a subject until stop is called. One of the processes that serve it answers each request.
func Answer[T any, M message[T]](b *Bus, subject string, answer func(M) proto.Message) (stop func(), err error) {
	return subscribe(b, subject, "answer", func(msg *nats.Msg, request M) {
		go func() { b.Signal(msg.Reply, answer(request)) }()
	})
}

func subscribe[T any, M message[T]](b *Bus, subject, group string, handle func(*nats.Msg, M)) (func(), error) {
	sub, err := b.Conn.QueueSubscribe(subject, group, func(msg *nats.Msg) {
		decoded := M(new(T))
		if proto.Unmarshal(msg.Data, decoded) == nil {
			handle(msg, decoded)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", subject, err)
	}
	return func() { _ = sub.Unsubscribe() }, nil
}
