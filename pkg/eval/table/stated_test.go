package table

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func faultOf(t *pb.Table, summary, claim string) string {
	return ReportFault(&pb.Candidate{
		Table: t, Statistics: Describe(t), Report: &pb.Report{Chart: pb.ChartBar, Summary: summary, Claim: claim},
	})
}

func TestASummaryMustStateItsClaim(t *testing.T) {
	one := func(column, cell string) *pb.Table { return build(column, cell) }
	months := build("month:text|revenue:numeric", "2026-01|4740", "2026-02|5405", "2026-03|5115")
	kinds := build("kind:text|n:int8", "bank_transfer|41", "cancelled|17", "Books|230", "Тула|8", "Нижний Новгород|6",
		"Customer 012|77", "Anna Petrova|55", "2025-Q1|90", "Mon|33", "∅|64", "東京|70")
	for _, c := range []struct {
		table *pb.Table
		claim string
		// Summaries are separated by |.
		yes, no string
	}{
		{one("sum:numeric", "15260.00"), "15260",
			"Revenue is 15260.|Revenue came to $15,260.00.|It is **15,260**|About 15.3k in all.|Выручка — 15 260,00 ₽.|" +
				"Выручка составила 15,3 тыс. руб.|Roughly 15,000.|Just over $15,000.|Some 15,300.|USD15260|收入为15260元|" +
				"Der Umsatz beträgt 15.260 €.|In 2026, 15,260 was earned.|It was 15\u202f260 (completed orders).",
			"Revenue is zero and we are bankrupt|Revenue is 15,261.|Revenue is 1526.|It is 15,000.|Under 15,000.|" +
				"Revenue is high.|It is 152,600.|About 20,000.|Revenue is 15."},
		{one("share:numeric", "0.21428571"), "0.214286",
			"21.4% were returned.|The share is 0.21.|About 21 percent.|Доля — 21,43 %.|21 per cent.|Roughly 20%.|" +
				"Twenty-one percent came back.|The share is 0.2142857 (3 of 14).",
			"The share is 0.|None was returned.|22% were returned.|2.14%|It is 21."},
		{one("count:int8", "3"), "3",
			"Three customers qualify.|There are 3.|Таких клиентов трое.|У трёх клиентов.|The first three did.",
			"Thirteen qualify.|There are 33.|Twenty-three do.|It is 3.5.|Four do."},
		{one("count:int8", "121"), "121", "One hundred and twenty-one orders.|Сто двадцать один заказ.", "Twenty-one."},
		{one("count:int8", "0"), "0", "No orders were late.|There weren't any.|Таких заказов нет.|Zero.", "Five were."},
		{one("share:numeric", "0.5"), "0.5", "Half of them.|50%|Ровно половина.", "All of them.|One did."},
		{one("change:numeric", "-290"), "-290", "It fell by 290.|The change is −$290.", "It fell by 29."},
		{one("total:numeric", "1234567.891"), "1234567.891", "$1.23M|1,2 млн|1.23 million|1,234,568", "1.3 million"},
		{build("quarter:int4|n:int4", "4|900", "2|70"), "4", "Q4 was best.|The fourth quarter.|В IV квартале.", "Q2 was."},
		{build("month:int4|n:int4", "3|900", "2|70"), "3", "March was best.|Пик в марте.", "May was best."},
		{build("dow:int4|n:int4", "0|900", "2|70"), "0", "Sundays are busiest.", "Tuesday is."},
		{averages(), "513.571429", "Kazan is highest at 513.57.|Kazan: about 514.|Over 500 in Kazan.", "Kazan is highest."},
		{averages(), "514", "Kazan averages 513.57.", "Kazan averages 515."},
		{averages(), "3 regions", "All three regions sold.|3 regions, led by Kazan.", "Kazan leads."},
		{averages(), "1090", "They add up to 1,090.", "They add up to 1,900."},
		{averages(), "Kazan", "KAZAN leads.|Kazan's average is highest.|Выше всего в Казани.", "Tula leads.|It is 513.57."},
		{averages(), "Moscow", "В Москве средний чек ниже.", "В Туле средний чек ниже."},
		{averages(), "Kazan: 513.57", "At 514, Kazan is ahead.|В Казани — 513,57.", "Tula has 513.57.|Kazan leads."},
		{build("label:text|n:int4", "Total|15260"), "Total: 15260", "Revenue is 15,260.", "The total is large."},
		{months, "2026-02", "February 2026 was best.|It peaked in February.|Пик — в феврале 2026 года.|Feb '26|02.2026|" +
			"It rose from February to March 2026.|Best: 2026-02.", "March 2026 was best.|February 2025 was.|It is 2026."},
		{months, "2026-02: 5405", "February brought 5,405.", "January brought 5,405.|February was best."},
		{one("min:date", "2025-01-07"), "2025-01-07",
			"On January 7, 2025.|On 7 January.|7 января 2025 г.|07.01.2025|On the 7th of January, 2025.|1/7/2025|" +
				"From 7 to 9 January 2025.|On Jan. 7th.", "On January 8, 2025.|In January 2025.|On 7 January 2024."},
		{one("at:timestamptz", "2025-04-01 00:00:00+00"), "2025-04-01", "April 2025.|Q2 2025.|On 1 April.", "Q3 2025."},
		{one("at:timestamp", "2025-01-01 00:00:00"), "2025-01-01 00:00:00", "2025 was best.", "2024 was best."},
		{one("avg:interval", "3 days 04:48:00"), "3 days 04:48:00", "About 3.2 days.", "It is slow."},
		{one("any:bool", "t"), "true", "Some orders are late.", ""},
		{kinds, "bank_transfer", "Bank transfers lead.|Bank-transfer payments lead.", "Cards lead.|The bank leads."},
		{kinds, "cancelled", "Cancellations are rare.|17 were canceled.|Отменено 17 заказов.", "Отменено 18 заказов."},
		{kinds, "Books", "The book category leads.|Лидируют книги: 230.|Лидирует категория «Books».", "Boots lead."},
		{kinds, "Тула", "Меньше всего в Туле.|Tula is last.", "Меньше всего в Твери."},
		{kinds, "Нижний Новгород", "В Нижнем Новгороде их шесть.", "В Великом Новгороде их шесть."},
		{kinds, "Customer 012", "Customers 007, 012 and 015.|Customer 12 leads.", "Customer 013 leads."},
		{kinds, "Anna Petrova", "Petrova, Anna leads.|Больше всего у Анны Петровой.", "Anna Ivanova leads."},
		{kinds, "2025-Q1", "Q1 2025 was best.|The first quarter of 2025.", "Q2 2025 was best."},
		{kinds, "Mon", "Mondays are busiest.|В понедельник.", "Money is short."},
		{kinds, "NULL", "64 have no kind.|The unknown kind has 64.|У 64 вид не указан.", "Books lead."},
		{kinds, "東京", "最多は東京です。", "最多は大阪です。"},
	} {
		for summary := range strings.SplitSeq(c.yes, "|") {
			if fault := faultOf(c.table, summary, c.claim); fault != "" {
				t.Errorf("%q: %s", summary, fault)
			}
		}
		for summary := range strings.SplitSeq(c.no, "|") {
			if fault := faultOf(c.table, summary, c.claim); summary != "" && !strings.Contains(fault, "does not state") {
				t.Errorf("%q with the claim %q: got %q", summary, c.claim, fault)
			}
		}
	}
}
