package blackboard

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// MaxBriefBytes is the most that a run or a brief may take in the bucket: NATS's default max_payload, less headers.
const MaxBriefBytes = 1<<20 - 1<<10

func runKey(run string) string { return run + ".setup" }

func briefKey(run string, index int32) string { return run + ".brief." + strconv.Itoa(int(index)) }

// Pack encodes a run or a brief as the bucket holds it.
func Pack(message proto.Message) ([]byte, error) {
	body, err := proto.Marshal(message)
	return snappy.Encode(nil, body), err
}

// Publish writes what all of a run's blackboards share. The run goes last, so a reader that finds it finds the briefs.
func (s *Store) Publish(ctx context.Context, run *pb.Run, briefs []*pb.Brief) error {
	for i, brief := range briefs {
		if err := s.putPacked(ctx, briefKey(run.GetId(), int32(i)), brief); err != nil {
			return err
		}
	}
	// Notes are for the report, and may tell of a reference.
	shared := proto.CloneOf(run)
	shared.Notes, shared.SuiteSource, shared.SetupSources = nil, "", nil
	return s.putPacked(ctx, runKey(run.GetId()), shared)
}

// Published reports whether the bucket still has what Publish wrote.
func (s *Store) Published(ctx context.Context, run string) (bool, error) {
	_, err := s.get(ctx, runKey(run))
	if errors.Is(err, ErrGone) {
		return false, nil
	}
	return err == nil, err
}

// Run reads a run's set-up.
func (s *Store) Run(ctx context.Context, id string) (*pb.Run, error) {
	run := &pb.Run{}
	return run, s.getPacked(ctx, runKey(id), run)
}

// Brief reads one of a run's briefs.
func (s *Store) Brief(ctx context.Context, run string, index int32) (*pb.Brief, error) {
	brief := &pb.Brief{}
	return brief, s.getPacked(ctx, briefKey(run, index), brief)
}

func (s *Store) putPacked(ctx context.Context, name string, message proto.Message) error {
	packed, err := Pack(message)
	if err != nil {
		return err
	}
	return s.put(ctx, name, packed)
}

func (s *Store) getPacked(ctx context.Context, name string, into proto.Message) error {
	packed, err := s.get(ctx, name)
	if err != nil {
		return err
	}
	body, err := snappy.Decode(nil, packed)
	if err != nil {
		return err
	}
	return proto.Unmarshal(body, into)
}

// Runs returns the ids of the runs that Publish has written and that have not been cleared since.
func (s *Store) Runs(ctx context.Context) (ids []string, err error) {
	keys, err := s.bus.KV.ListKeysFiltered(ctx, runKey("*"))
	if err != nil {
		return nil, err
	}
	for key := range keys.Keys() {
		ids = append(ids, strings.TrimSuffix(key, runKey("")))
	}
	return ids, ctx.Err()
}
