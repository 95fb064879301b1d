package figure

import "testing"

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Percent(5.0 / 6), "83%"}, {Percent(0.996), ">99%"}, {Percent(1), "100%"}, {Percent(0.001), "<1%"},
		{Percent(0), "0%"},
		{Signed(1.0 / 6), "+17"}, {Signed(-0.0004), "-0.04"}, {Signed(0), "0"}, {Gap(0.012), "1 point"},
		{Gap(0.3), "30 points"},
		{Tasks("T5"), "T5"}, {Tasks("127"), "task 127"}, {Tasks("a", "2.1"), "tasks a and 2.1"},
		{P(0.0501), "0.051"}, {P(0.125), "0.125"}, {P(1), "1.000"}, {P(1e-30), "<0.001"},
		{Number(2.1666), "2.17"}, {Number(50), "50"}, {Number(99.99), "100"}, {Number(12345.6), "12,346"}, {Number(0), "0"},
		{USD(0), "$0"}, {USD(0.000123), "$0.00012"}, {USD(1.5), "$1.50"}, {USD(1234.5), "$1,235"},
		{USDAmong(0.001689, 0.001733)(0.001689), "$0.00169"}, {USDAmong(0.3, 0.1*3+1e-16)(0.3), "$0.30"},
		{USDAmong(0.00999, 0.01001)(0.00999), "$0.00999"}, {USDAmong(1.501, 1.504)(1.504), "$1.504"},
		{USDAmong(1234.2, 1234.4)(1234.2), "$1234.2"}, {FineUSD(0.001689), "$0.001689"}, {FineUSD(0.002), "$0.0020"},
		{Seconds(0.00123), "1.2 ms"}, {Seconds(0.25), "250 ms"}, {Seconds(0.9999), "1 s"}, {Seconds(12.34), "12.3 s"},
		{Opening(6, "task"), "Six tasks"}, {Opening(1, "task"), "One task"}, {Opening(1200, "task"), "1,200 tasks"},
		{List(nil), ""}, {List([]string{"a"}), "a"}, {List([]string{"a", "b", "c"}), "a, b and c"},
		{List([]string{"a", "b", "c", "d", "e", "f", "g", "h"}), "a, b, c, d, e, f and 2 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
