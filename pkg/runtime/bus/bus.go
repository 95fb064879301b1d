// Package bus is masbench's use of NATS: a work queue for each role, and signals that may be lost.
package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"
)

const (
	// StreamName is the JetStream stream that holds every role's steps.
	StreamName = "masbench-steps"
	// BucketName is the key-value bucket that holds blackboards.
	BucketName = "masbench-boards"

	// MarkerTTL is how long a deleted key's marker stays. JetStream allows nothing shorter.
	MarkerTTL = time.Second

	defaultAckWait = 10 * time.Second
)

// Options must be the same in every process on one NATS.
type Options struct {
	// AckWait is how long a silent worker keeps its steps. The default is 10 s.
	AckWait time.Duration
	// Replicas is the number of servers in a cluster that hold each message. The default is 1.
	Replicas int
	// Private is for a server that lives and dies with this process, which drops all steps when it next starts.
	// Which of them were delivered is then not worth writing to disk.
	Private bool
}

// Bus is a connection to NATS on which the stream and the bucket exist.
type Bus struct {
	Conn *nats.Conn
	KV   jetstream.KeyValue

	js      jetstream.JetStream
	options Options
	log     *zap.Logger
}

// ConnectOptions makes a connection outlast any outage.
func ConnectOptions(name string) []nats.Option {
	return []nats.Option{
		nats.Name(name),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(10 * time.Second),
		nats.IgnoreAuthErrorAbort(),
	}
}

// Open creates the stream and the bucket where they are missing.
func Open(ctx context.Context, conn *nats.Conn, options Options, log *zap.Logger) (*Bus, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	options.AckWait = cmp.Or(options.AckWait, defaultAckWait)
	b := &Bus{Conn: conn, js: js, options: options, log: log}
	if b.KV, err = b.ensure(ctx); err != nil {
		return nil, fmt.Errorf("prepare JetStream: %w", err)
	}
	return b, nil
}

// Restore creates the stream and the bucket again after NATS has lost its storage.
func (b *Bus) Restore(ctx context.Context) error {
	_, err := b.ensure(ctx)
	return err
}

func (b *Bus) ensure(ctx context.Context) (jetstream.KeyValue, error) {
	_, err := b.js.Stream(ctx, StreamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = b.js.CreateStream(ctx, jetstream.StreamConfig{
			Name:      StreamName,
			Subjects:  []string{stepPrefix + ">"},
			Retention: jetstream.WorkQueuePolicy,
			Replicas:  b.options.Replicas,
			// A step's subject is its id, so this refuses a duplicate for as long as the
			// original is queued, where a duplicate window would forget it.
			MaxMsgsPerSubject:    1,
			Discard:              jetstream.DiscardNew,
			DiscardNewPerSubject: true,
		})
	}
	if err != nil {
		return nil, err
	}
	kv, err := b.js.KeyValue(ctx, BucketName)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return b.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{
			Bucket: BucketName, Replicas: b.options.Replicas, LimitMarkerTTL: MarkerTTL,
		})
	}
	return kv, err
}

// KeySubject returns the subject on which a key of the bucket is stored.
func KeySubject(key string) string { return "$KV." + BucketName + "." + key }

// Clear removes all that NATS holds of a run, markers included.
func (b *Bus) Clear(ctx context.Context, run string) error {
	return errors.Join(
		b.purge(ctx, StreamName, runSteps(run)),
		b.purge(ctx, "KV_"+BucketName, KeySubject(run+".>")),
	)
}

// DropSteps empties every queue and keeps the blackboards. A scheduler sends a run's steps again when it takes it up.
func (b *Bus) DropSteps(ctx context.Context) error { return b.purge(ctx, StreamName, "") }

func (b *Bus) purge(ctx context.Context, name, subject string) error {
	stream, err := b.js.Stream(ctx, name)
	if err != nil || stream.CachedInfo().State.Msgs == 0 {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
}
