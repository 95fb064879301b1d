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

// partBytes is the most of a run or a brief that one key holds: NATS's default max_payload, less headers.
const partBytes = 1<<20 - 1<<10

// partKey names a part of a value. A full part is always followed by another, which may be empty.
func partKey(name string, part int) string {
	if part == 0 {
		return name
	}
	return name + "." + strconv.Itoa(part)
}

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
	// The first part goes last, so a reader that finds it finds the others.
	for part := len(packed) / partBytes; part >= 0; part-- {
		if err := s.put(ctx, partKey(name, part), packed[part*partBytes:min((part+1)*partBytes, len(packed))]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) getPacked(ctx context.Context, name string, into proto.Message) error {
	var packed []byte
	for part := 0; len(packed) == part*partBytes; part++ {
		more, err := s.get(ctx, partKey(name, part))
		if err != nil {
			return err
		}
		packed = append(packed, more...)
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
