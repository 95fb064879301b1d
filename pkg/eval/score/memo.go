package score

import (
	"context"
	"crypto/sha256"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// The memo is emptied when it holds this many grades.
const mostRemembered = 20_000

// Memo returns a Grader that grades equal candidates for one task and variant once.
// Repeats of a trial often give the same one.
func Memo(grade Grader) Grader {
	type key struct {
		task      *pb.Task
		limits    *pb.Limits
		candidate [sha256.Size]byte
	}
	var mu sync.Mutex
	known := map[key]*pb.Grade{}
	return func(ctx context.Context, task *pb.Task, limits *pb.Limits, candidate *pb.Candidate) (*pb.Grade, error) {
		encoded, err := proto.Marshal(candidate)
		if err != nil {
			return nil, err
		}
		k := key{task, limits, sha256.Sum256(encoded)}
		mu.Lock()
		found := known[k]
		mu.Unlock()
		if found != nil {
			return found, nil
		}
		if found, err = grade(ctx, task, limits, candidate); err != nil {
			return nil, err
		}
		mu.Lock()
		defer mu.Unlock()
		if len(known) >= mostRemembered {
			clear(known)
		}
		known[k] = found
		return found, nil
	}
}
