package gateway

import (
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/proto/pb"
)

func TestAnOutageOfOneModelIsTimedApartFromTheAgentsOtherVariants(t *testing.T) {
	q, down, up := newQueue(0), &pb.Model{Name: "down"}, &pb.Model{Name: "up"}
	q.gaveUpSince[keyOf(down)] = awake.Now().Add(-time.Hour)
	if got := q.noteGivingUp(up); got >= time.Hour {
		t.Errorf("the other model's outage has lasted %s", got)
	}
	q.noteAnswer(up)
	if got := q.noteGivingUp(down); got < time.Hour {
		t.Errorf("an answer on another model cut the outage to %s", got)
	}
	q.noteAnswer(down)
	if got := q.noteGivingUp(down); got >= time.Hour {
		t.Errorf("after an answer the outage has lasted %s", got)
	}
}
