package catalog

import (
	"strings"
	"testing"
)

func TestPrivateColumns(t *testing.T) {
	for want, list := range map[bool]string{
		true: `
			t.first_name t.firstName t.FIRSTNAME t.fname t.name t.customer_name t.customername t.EMailAddr t.workemail
			t.phone2 t.homephone t.billing_address t.addr1 t.zip t.APIKey t.apikey t.password_hash t.passwd t.refreshtoken
			t.card_no t.cardnumber t.dateofbirth t.DOB t.created_by t.assigned_to t.manager t.salesRep t.ssn t.iban t.notes
			t.session_id t.txcustid users.name users.display employees.title customers.col1 api_keys.value settings.value
			addresses.city user_secrets.region t.фамилия t.ФИО t.имя_клиента t.НомерТелефона t.датарождения t.эл_почта
			t.пароль t.менеджер клиенты.название t.familiya t.telefon`,
		false: `
			orders.status customers.region items.category returns.reason users.role users.accountType t.customer_segment
			t.shipping t.company t.payment_method t.product_name categories.name order_statuses.code api_keys.status t.hotel
			t.discard заказы.статус_заказа клиенты.регион t.тип_клиента категории.название`,
	} {
		for name := range strings.FieldsSeq(list) {
			if table, column, _ := strings.Cut(name, "."); privateColumn(table, column) != want {
				t.Errorf("%s: want private = %t", name, want)
			}
		}
	}
}

func TestPrivateValues(t *testing.T) {
	for want, list := range map[bool]string{
		true: "a@b.test|+7 (900) 000-00-00|4111 1111 1111 " +
			"1111|1990-05-17|10.0.0.1|fe80::1|https://a.test|sk-abc|a1B2c3D4e5|" +
			"John Doe|Doe, Jane|alice|Иван Петров|Петров Иван|Петров И.И.|Сидоров Фома Фомович|12 Elm Street|ул. Мира, 5",
		false: "completed|New York|San Jose|St. Louis|Home & Garden|2026-01|Q1|in_progress|PayPal|18-25|Нижний Новгород|USD|",
	} {
		for value := range strings.SplitSeq(list, "|") {
			if privateValue(value) != want {
				t.Errorf("%q: want private = %t", value, want)
			}
		}
	}
}
