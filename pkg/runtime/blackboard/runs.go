package blackboard

import (
	"context"
	"strings"
)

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
