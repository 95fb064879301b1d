package sqltool

import (
	"syscall"
	"testing"
	"time"

	"github.com/masbench/masbench/proto/pb"
)

// BenchmarkStop reports the process's peak memory after results far past the limits.
func BenchmarkStop(b *testing.B) {
	f := newFixture(b)
	limits := &pb.Limits{SqlTimeoutNanos: int64(time.Minute)}
	for name, sql := range map[string]string{
		"billion rows": "SELECT generate_series(1, 1000000000)",
		"300 MB value": "SELECT repeat(repeat('x', 1000), 300000)",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := f.tool.Query(b.Context(), nil, sql, limits); kindOf(err) != TooManyRows && kindOf(err) != TooLarge {
					b.Fatal(err)
				}
			}
			var usage syscall.Rusage
			if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(usage.Maxrss)/1024, "peak-RSS-MB")
		})
	}
}
