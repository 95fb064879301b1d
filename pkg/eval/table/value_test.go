package table

import (
	"testing"
	"time"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]string{
		"15260.00": "15260", "007": "7", "-0.0": "0", "+.50": "0.5", "5.": "5", ".0": "0", "000": "0", "100": "100",
		"-00.10":  "-0.1",
		"1.5e+20": "150000000000000000000", "1E-3": "0.001", "NaN": "NaN", "-Infinity": "-Infinity",
		"": "", ".": "", "-": "", "1e": "", "1e999999999": "", "0x10": "", "1_000": "", "1,000": "", "inf": "", "1.2.3": "",
	} {
		if got, ok := ParseNumber(text, "text"); got.Text != want || ok != (want != "") {
			t.Errorf("ParseNumber(%q) = %q, %v; want %q", text, got.Text, ok, want)
		}
	}
	for text, want := range map[string]string{
		"$1,234.50": "1234.5", "-$5.00": "-5", "1 234,50 ₽": "1234.5", "¥1,234": "1234", "($7.00)": "-7",
	} {
		if got, _ := ParseNumber(text, "money"); got.Text != want {
			t.Errorf("money %q is %q, want %q", text, got.Text, want)
		}
	}
}

func TestParseFormatted(t *testing.T) {
	for text, want := range map[string]string{
		" 15,260.00": "15260", "15\u00a0260,5": "15260.5", "-$1,000": "-1000", "$ -1,000": "-1000", "21.4%": "21.4",
		"0,214": "0.214",
		"1,2,3": "", "5 apples": "", "$": "", "12 34": "",
	} {
		if got, _ := ParseFormatted(text); got.Text != want {
			t.Errorf("ParseFormatted(%q) = %q, want %q", text, got.Text, want)
		}
	}
}

func TestParseMoment(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-01-01 00:00:00": {
			"2026-01", "2026-1", "01.2026", "1/2026", "2026/01", "January   2026", "JAN-2026", "Jan. 2026",
			"January, 2026", "2026 Jan",
			"Январь 2026", "января 2026 г.", "янв. 2026г", "01.2026 г.", "2026-01-01", "2026-01-01 00:00:00+03",
			"2026-01-01T00:00:00Z",
		},
		"2026-05-07 00:00:00": {
			"07.05.2026", "7 May 2026", "May 7th, 2026", "07-May-2026", "7 мая 2026 года", "2026/05/07", "2026-05-07 12:00 AM",
		},
		"2026-05-07 15:04:05.123": {
			"2026-05-07 15:04:05.123", "2026-05-07T15:04:05.123000-05:30", "07.05.2026 03:04:05.123 PM",
		},
		"": {
			"2026", "January", "2026-13", "2026-02-30", "01/02/2026", "1 2026", "-1.2026", "Marchmont 2026", "2026-01 10:00",
			"2026-01-01 25:00",
			"2026-01-01 10:00 or so", "2026-01-01-01", "202601", "1001-01", "10.1234", "2000.5", "1.2026",
			"Q1 2026", "2026-01-01 10:00+", "2026:01", "2026-01-01 10:00:00.1.2",
		},
	} {
		for _, text := range texts {
			got := ""
			if moment, ok := ParseMoment(text); ok {
				got = time.UnixMicro(moment.Wall).UTC().Format("2006-01-02 15:04:05.999")
			}
			if got != want {
				t.Errorf("ParseMoment(%q) = %q, want %q", text, got, want)
			}
		}
	}
	if moment, _ := ParseMoment("2026-05-07 10:00-0530"); !moment.Zoned ||
		moment.Offset != -(330*time.Minute).Microseconds() {
		t.Errorf("the zone -0530 is read as %+v", moment)
	}
}
