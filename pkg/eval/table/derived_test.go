package table

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSimpleArithmeticIsBacked(t *testing.T) {
	regions := build("region:text|revenue:numeric|orders:int8", "Kazan|5405|40", "Tula|4740|61", "Omsk|2980|23",
		"Perm|1320|17", "Ufa|513.57|14")
	for summary, want := range map[string][]string{
		"Kazan leads Tula by 665, or 14%; Tula is 12.3% behind.":                  nil,
		"Omsk earned 1,660 more than Perm, 2.3 times as much.":                    nil,
		"The best earns 10.5x the worst: a gap of 4,891.43.":                      nil,
		"Kazan has 36.1% of the revenue, at 135.13 an order.":                     nil,
		"The top 2 bring 10,145 (68%), and the other 3 bring 4,813.57.":           nil,
		"Omsk and Ufa together have 3,493.57.":                                    nil,
		"3 of the 5 regions are above 2,500, all over 500, nearly 15,000 in all.": nil,
		"Казань опережает Тулу на 665, всего почти 15 000, у каждого более 500.":  nil,
		"Kazan leads Tula by 765, or 19%.":                                        {"765", "19%"},
		"7 of the regions made over 16,000, or nearly 9,000, or 15,000.":          {"7", "16,000", "9,000", "15,000"},
	} {
		if got := Unbacked(summary, "", regions, Describe(regions)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", summary, got, want)
		}
	}
}

func TestFewRandomNumbersAreBacked(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	const trials = 400
	for _, form := range []struct {
		format   string
		greatest float64
		mostRate float64
	}{{"%.0f", 10_000, 0.03}, {"%.1f%%", 100, 0.06}, {"%.0f%%", 100, 0.3}} {
		passed := 0
		for range trials {
			var rows []string
			for i := range 3 + random.IntN(18) {
				rows = append(rows, fmt.Sprintf("shop%c|%d", 'A'+i, 500+random.IntN(9000)))
			}
			source := build("shop:text|revenue:int4", rows...)
			summary := fmt.Sprintf("ShopB and shopC differ by "+form.format+".", random.Float64()*form.greatest)
			if Unbacked(summary, "", source, Describe(source)) == nil {
				passed++
			}
		}
		t.Logf("%s: %d of %d pass", form.format, passed, trials)
		if float64(passed) > form.mostRate*trials {
			t.Errorf("too many random numbers of the form %s pass", form.format)
		}
	}
}
