package blackboard

import (
	"context"
	"crypto/rand"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// A log longer than this moves to pages, so that no turn rewrites a long transcript.
	inlineLogBytes = 32 << 10
	// Half of NATS's default max_payload.
	pageBytes = 512 << 10
)

// pageLog moves a long log to keys of its own. The pages are pieces of one encoding: protobuf
// reads messages laid end to end as one message with their lists joined.
func (s *Store) pageLog(ctx context.Context, board *pb.Blackboard) error {
	if proto.Size(board.GetLog()) <= inlineLogBytes {
		return nil
	}
	body, err := proto.Marshal(board.GetLog())
	if err != nil {
		return err
	}
	for page := range slices.Chunk(body, pageBytes) {
		// A random name keeps a superseded worker from overwriting the winner's page.
		name := bus.TrialName(board.GetKey()) + "." + rand.Text()
		if err := s.put(ctx, name, page); err != nil {
			return err
		}
		board.LogPages = append(board.LogPages, name)
	}
	board.Log = &pb.Log{}
	return nil
}

// GatherLog brings a blackboard's pages back into its log, and returns their keys.
func (s *Store) GatherLog(ctx context.Context, board *pb.Blackboard) ([]string, error) {
	pages := board.GetLogPages()
	if len(pages) == 0 {
		return nil, nil
	}
	var body []byte
	for _, name := range pages {
		page, err := s.get(ctx, name)
		if err != nil {
			return nil, err
		}
		body = append(body, page...)
	}
	whole := &pb.Log{}
	if err := proto.Unmarshal(body, whole); err != nil {
		return nil, err
	}
	proto.Merge(whole, board.GetLog())
	board.Log, board.LogPages = whole, nil
	return pages, nil
}

func (s *Store) put(ctx context.Context, name string, value []byte) error {
	return s.retrying(ctx, func() error {
		_, err := s.bus.KV.Put(ctx, name, value)
		return err
	})
}

func (s *Store) get(ctx context.Context, name string) (value []byte, err error) {
	err = s.retrying(ctx, func() error {
		entry, err := s.bus.KV.Get(ctx, name)
		if err == nil {
			value = entry.Value()
		}
		return err
	})
	return value, err
}
