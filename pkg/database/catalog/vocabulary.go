package catalog

import (
	"slices"
	"strings"
)

// vocabulary is a set of words in lower case. An entry matches a whole word or its English plural; with * at an end,
// it also matches inside a longer word, which covers run-together names and Russian endings.
type vocabulary struct {
	whole                     map[string]bool
	prefixes, suffixes, parts []string
}

func newVocabulary(list string) vocabulary {
	v := vocabulary{whole: map[string]bool{}}
	for entry := range strings.FieldsSeq(list) {
		switch word := strings.Trim(entry, "*"); entry {
		case word:
			v.whole[word] = true
		case word + "*":
			v.prefixes = append(v.prefixes, word)
		case "*" + word:
			v.suffixes = append(v.suffixes, word)
		default:
			v.parts = append(v.parts, word)
		}
	}
	return v
}

// in reports whether any of the words is in the vocabulary.
func (v vocabulary) in(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		holds := func(parts []string, test func(string, string) bool) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return test(word, part) })
		}
		return v.whole[word] || v.whole[strings.TrimSuffix(word, "s")] ||
			holds(v.prefixes, strings.HasPrefix) || holds(v.suffixes, strings.HasSuffix) || holds(v.parts, strings.Contains)
	})
}

var (
	// sensitive words mark a column, or a whole table, wherever they stand.
	sensitive = newVocabulary(`
		*mail* *phone* *mobile* tel cell fax msisdn *telegram* whatsapp skype twitter contact* handle *address* *addr addr*
		*street* zip zipcode postcode postal* apartment house ip ipv mac url uri imei lat lon lng latitude longitude *passw*
		*pwd* pw pass passcode passphrase *secret* *token* key *apikey* *accesskey* *privatekey* *hash* salt pin pincode otp
		totp mfa auth credential* cookie* *sessionid* signature jwt bearer nonce cert certificate recovery security answer
		encrypted dsn card *cardn* *creditcard* cardholder cc ccn pan cvv cvc iban bic swift routing acct *accountn* *birth*
		dob bday born ssn sin nin tin taxid passport* license licence plate vin surname* forename* *firstname* *lastname*
		*fullname* *username* middlename maiden *givenname* patronym* nick* alias initials login* pii personal private
		confidential sensitive salary diagnos* religio* ethnic* race sexual* blood note comment remark message fio famil*
		imya otchestvo *telefon* pochta adre* parol* pasport* inn snils *rozhd*
		фио фамил* имя имени отчеств* ник *почт* имейл емейл мейл *телефон* тел моб* контакт* *адрес* улиц* дом квартир*
		индекс *парол* *секрет* *токен* ключ* хеш хэш логин* пин карт* счет счета *рожд* др *паспорт* инн снилс полис*
		персональн* пдн зарплат* оклад* диагноз* национальн* коммент* примечан* сообщен*`)

	// secretTables are tables in which a column of any name may hold a secret.
	secretTables = newVocabulary(`setting config* option param* preference env environment variable session* vault
		настройк* параметр* сесси*`)

	identifiers = newVocabulary(`id uid *uuid *guid *userid *custid *customerid *clientid *personid *empid *employeeid
		*patientid *accountid ид`)

	nameWords = newVocabulary(`*name* nm first last middle назван* наименован*`)

	people = newVocabulary(`
		*user* usr *customer* cust *client* *employee* emp *person* people staff* member* *patient* *student* pupil teacher*
		instructor* professor *doctor* physician nurse author* *manager* mgr *owner* assignee reporter reviewer approver
		creator editor supervisor boss agent rep representative salesman seller buyer payer payee sender recipient receiver
		driver courier passenger guest visitor subscriber applicant candidate lead tenant *holder beneficiary spouse parent
		child children guardian mother father operator cashier worker player actor director artist donor volunteer account
		profile who responsible createdby updatedby modifiedby assignedto klient* sotrudnik* polzovatel* menedzher*
		клиент* пользовател* сотрудник* работник* персонал* покупател* заказчик* менеджер* автор* владел* пациент* врач*
		студент* ученик* учител* преподавател* водител* курьер* продав* кассир* руководител* исполнител* ответствен*
		получател* отправител* абонент* контрагент* физлиц* лицо лица люди участник*`)

	// The nouns of categories, and their subjects, are whole words only: a genotype is no type.

	// states are safe in any table, and categories in tables about people too.
	states = newVocabulary(`status statuses type kind статус статусы тип типы вид виды`)

	categories = newVocabulary(`
		category categories subcategory subcategories region country countries city cities state province continent
		timezone segment tier channel method priority priorities severity currency currencies locale color colour genre
		industry industries категория категории регион регионы страна страны город города сегмент сегменты канал каналы
		способ способы приоритет приоритеты валюта валюты цвет цвета жанр жанры`)

	// reasons are categories that people often fill in with words of their own.
	reasons = newVocabulary(`reason причина причины`)

	// groupings may be categories, but may also name a person or tell of one.
	groupings = newVocabulary(`
		market territory zone level grade class group role department dept division team position plan source mode
		stage phase language gender sex brand product size unit specialty speciality platform область уровень класс
		группа роль отдел должность тариф источник этап язык пол бренд товар размер состояние`)

	// subjects are what a category may be of. Any other word makes it doubtful, as in hiv_status.
	subjects = newVocabulary(`
		order payment pay product item sale shipping shipment ship delivery billing invoice return refund transaction
		subscription account customer client user ticket task project event store заказа заказов оплаты платежа
		платежей товара товаров продажи продаж доставки возврата операции подписки клиента клиентов пользователя заявки
		задачи проекта события магазина`)

	labels = newVocabulary(`name code title label название наименование код`)

	streets = newVocabulary(`st street ave avenue rd road blvd lane ln drive dr apt suite ул улица пр проспект пер
		переулок шоссе кв`)

	secretPrefixes = newVocabulary(`sk-* sk_* pk_* rk_* ghp_* gho_* glpat-* xox* akia* eyj* tok_* $2* $argon*`)

	patronymics = newVocabulary(`*ович *евич *овна *евна *ична *ovich *evich *ovna *evna`)

	// places start a place's name that ends in a person's.
	places = newVocabulary(`san santa sao são saint st port fort lake`)

	// givenNames leaves out those that are also common words or places, such as Mark, Bill and Victoria.
	givenNames = newVocabulary(`
		james john robert michael william david richard joseph thomas charles christopher daniel matthew anthony steven paul
		andrew joshua kevin brian george edward jason ryan jacob eric peter henry samuel oliver jack tom bob dave mike alex
		sam joe ben chris mary patricia jennifer linda elizabeth barbara susan jessica sarah karen lisa nancy sandra emily
		emma olivia sophia jane alice carol anna ann anne laura julia kate amy rachel hannah helen maria ana carlos jose
		juan luis pedro hans pierre mohammed muhammad ahmed ali fatima priya raj wei ivan petr pyotr sergey sergei andrey
		andrei alexey alexei alexander dmitry dmitri mikhail nikolay pavel oleg igor boris maxim olga elena irina natalia
		tatiana svetlana ekaterina anastasia
		иван петр сергей андрей алексей александр дмитрий михаил николай павел олег игорь борис максим евгений артем денис
		антон илья юрий виктор кирилл никита анна мария ольга елена ирина наталья татьяна светлана екатерина анастасия юлия
		дарья марина ксения`)
)
