package sortorder

import (
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	type asked struct {
		keys     int
		directed bool
	}
	for want, questions := range map[asked]string{
		{}: `What is the average order by region?
			What is the largest order value in each region?
			In order to plan, count the orders by month.
			List the customers who ordered twice.
			Top 5 products by revenue
			What sort of products sell best by region?
			List the products ordered by customer 5.
			Which products were ordered by Alice?
			How many items were ordered by each customer?
			Show products ordered by customers from Tula.
			Show the number of items ordered by customer id 7.
			Show the last order by each customer.
			Order count by month?
			What is the most common first name?
			Which customer has the largest first order?
			Who placed the most orders last month?
			List the regions, in any order.
			List the regions. Do not sort them by name.
			Which region comes first alphabetically?
			What is the ratio of the highest to the lowest price?
			Which regions have increasing order counts?
			What is the rank of Tula by revenue?
			Show each product's description and its sort code.
			Which customers were ranked by the jury?
			What is the total quantity ordered by region?
			Show the total amount ordered by month.
			How many units were ordered by date?
			Which orders moved from low to high priority?
			Which products are sold most in the first quarter?
			Which of the best sellers came last?
			Каков средний заказ по регионам?
			Какой сорт яблок продаётся лучше всего?
			Сколько заказов по возрасту клиентов?
			Выведи регионы в любом порядке.`,
		{1, false}: `Show regions sorted by revenue.
			Show regions ordered by revenue
			List products, ordered by category.
			List the customers ordered by customer name.
			Count orders by month. Order the results by month.
			Count orders by month and order by the count.
			Sort the customers by region.
			List the orders in order of date.
			Revenue by month, in month order.
			Give the regions, sorted.
			Выведи регионы, отсортировав по выручке.
			Упорядочи клиентов по имени.`,
		{1, true}: `Show revenue by region, sorted from highest to lowest.
			List regions by number of orders, most first.
			List the orders (newest first)
			List the regions in descending order of revenue.
			List the regions alphabetically.
			Show the months chronologically.
			Count each region's orders and rank them by that.
			Rank the regions by revenue.
			Revenue by region, high to low
			List customers A-Z.
			List the orders, starting with the most recent.
			Revenue by region (desc)
			Show revenue per region, with the highest first
			Show the regions ranked by revenue.
			List orders from the earliest date to the latest.
			List the cheapest products first.
			Выручка по регионам по убыванию.
			Покажи регионы от большей выручки к меньшей.
			Перечисли клиентов в алфавитном порядке.
			Покажи заказы, сначала самые новые.`,
		{2, false}: `List customers sorted by region, then by id.`,
		{2, true}: `List regions by revenue, highest first. Break ties by name.
			Регионы по убыванию выручки, при равенстве по имени.`,
	} {
		for question := range strings.SplitSeq(questions, "\n") {
			if got := Read(strings.TrimSpace(question), ""); (asked{got.Keys, got.Directed}) != want {
				t.Errorf("%s: got %+v, want %+v", strings.TrimSpace(question), got, want)
			}
		}
	}
	if Read("List the regions.", "Sort by name").Keys != 1 {
		t.Error("a hint asks for no order")
	}
}
