package report_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/report/analysis"
)

// Stored digests are trusted while their version is the current one, so they must not change under it.
func TestDigestsChangeOnlyWithTheirVersion(t *testing.T) {
	f := answered("single:.tanel", "mas:b.a..e")
	f.mas(2).Board.Log.Candidates[0].Report.Summary = "Total has 15260, up from 9911."
	sum := sha256.New()
	for _, trial := range slices.Concat(demo().trials, f.trials) {
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(analysis.DigestOf(trial))
		must(t, err)
		sum.Write(encoded)
	}
	const want = "version 3: c82bb862b2a7"
	if got := fmt.Sprintf("version %d: %.6x", analysis.DigestVersion, sum.Sum(nil)); got != want {
		t.Errorf("got %q, want %q: unless only the fixtures changed, raise analysis.DigestVersion", got, want)
	}
}
