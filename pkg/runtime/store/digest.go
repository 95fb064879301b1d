package store

import (
	"bytes"
	"context"
	"runtime"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/runtime/ordered"
	"github.com/masbench/masbench/proto/pb"
)

// digestBatch is how many rows one goroutine decodes at a time.
const digestBatch = 256

// packDigest returns a byte for the digest's version, followed by the digest.
func packDigest(trial *pb.Trial) ([]byte, error) {
	return proto.MarshalOptions{}.MarshalAppend([]byte{analysis.DigestVersion}, analysis.DigestOf(trial))
}

// Gap is a range of seqs, without its end.
type Gap struct{ From, To int32 }

// digestRow holds a digest, or the whole trial if it has none of this version.
type digestRow struct{ digest, body []byte }

// Digests reads the digests of a run's stored trials whose seqs are in the gaps, in no order.
// A trial that an earlier masbench stored is read whole, which is several times slower.
func (s *Store) Digests(ctx context.Context, id string, gaps []Gap) (digests []*pb.Digest, err error) {
	from, to := make([]int32, len(gaps)), make([]int32, len(gaps))
	for i, gap := range gaps {
		from[i], to[i] = gap.From, gap.To
	}
	batches := func(yield func([]digestRow, error) bool) {
		rows, _ := s.pool.Query(ctx, `
			SELECT digest, body FROM unnest($2::int[], $3::int[]) AS gap (first, next), LATERAL (
				SELECT digest, CASE WHEN get_byte(digest, 0) = $4 THEN NULL ELSE body END AS body FROM results
				WHERE run_id = $1 AND seq >= gap.first AND seq < gap.next OFFSET 0
			) AS found`, id, from, to, analysis.DigestVersion)
		defer rows.Close()
		var batch []digestRow
		for rows.Next() {
			raw := rows.RawValues()
			if batch = append(batch, digestRow{bytes.Clone(raw[0]), bytes.Clone(raw[1])}); len(batch) == digestBatch {
				if !yield(batch, nil) {
					return
				}
				batch = nil
			}
		}
		yield(batch, rows.Err())
	}
	for batch, err := range ordered.Map(ctx, runtime.GOMAXPROCS(0), batches, unpackDigests) {
		if err != nil {
			return nil, err
		}
		digests = append(digests, batch...)
	}
	return digests, nil
}

func unpackDigests(_ context.Context, rows []digestRow) ([]*pb.Digest, error) {
	digests := make([]*pb.Digest, len(rows))
	for i, row := range rows {
		if row.body != nil {
			trial, err := unpack[pb.Trial](row.body)
			if err != nil {
				return nil, err
			}
			digests[i] = analysis.DigestOf(trial)
			continue
		}
		digests[i] = &pb.Digest{}
		if err := proto.Unmarshal(row.digest[1:], digests[i]); err != nil {
			return nil, err
		}
	}
	return digests, nil
}
