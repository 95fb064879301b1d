package bus

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// A step's subject is masbench.step.ROLE.RUN.SEQ.EPOCH.NUMBER.
const stepPrefix = "masbench.step."

func runSteps(run string) string { return stepPrefix + "*." + run + ".>" }

// TrialName returns RUN.SEQ.EPOCH, which names a trial in subjects and keys.
func TrialName(key *pb.TrialKey) string {
	return key.GetRun() + "." + strconv.Itoa(int(key.GetSeq())) + "." + strconv.Itoa(int(key.GetEpoch()))
}

// Enqueue queues a step for a role. It does nothing if that step is queued already.
func (b *Bus) Enqueue(ctx context.Context, role string, step *pb.Step) error {
	body, err := proto.Marshal(step)
	if err != nil {
		return err
	}
	subject := stepPrefix + role + "." + TrialName(step.GetKey()) + "." + strconv.Itoa(int(step.GetNumber()))
	if _, err = b.js.Publish(ctx, subject, body); err != nil && !isDuplicate(err) {
		return fmt.Errorf("queue a step for %s: %w", role, err)
	}
	return nil
}

func isDuplicate(err error) bool {
	var apiErr *jetstream.APIError
	return errors.As(err, &apiErr) && strings.Contains(apiErr.Description, "maximum messages per subject")
}

// Queued returns the TrialName of each of a run's trials that has a step queued or being worked on.
// A step is acknowledged only after the next is queued, so a trial in flight that is absent has been lost.
func (b *Bus) Queued(ctx context.Context, run string) (map[string]bool, error) {
	stream, err := b.js.Stream(ctx, StreamName)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(runSteps(run)))
	if err != nil {
		return nil, err
	}
	trials := make(map[string]bool, len(info.State.Subjects))
	for subject := range info.State.Subjects {
		_, name, _ := strings.Cut(strings.TrimPrefix(subject, stepPrefix), ".")
		trials[name[:strings.LastIndexByte(name, '.')]] = true
	}
	return trials, nil
}

// Depths returns the number of steps that no worker has taken yet, by role.
func (b *Bus) Depths(ctx context.Context) (map[string]uint64, error) {
	stream, err := b.js.Stream(ctx, StreamName)
	if err != nil {
		return nil, err
	}
	depths := map[string]uint64{}
	consumers := stream.ListConsumers(ctx)
	for info := range consumers.Info() {
		depths[info.Name] = info.NumPending
	}
	return depths, consumers.Err()
}
