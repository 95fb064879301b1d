package agent

// What a model is told about its work, in the same words for every design.
const (
	// QueryAdvice says how to write a query.
	QueryAdvice = `Write one PostgreSQL SELECT that returns the whole answer and no other rows. ` +
		`Obey every rule that bears on the question. Use only the schema's tables and columns, choose among them ` +
		`by their comments, and filter by values as they are stored. Mind what one row of each table stands for: ` +
		`do not count a row twice through a join, or lose one to a join or a NULL. Beware integer division and ` +
		`the ends of date ranges. A follow-up keeps whatever it does not change of the earlier question.`

	// CheckAdvice says how to judge a query that has run.
	CheckAdvice = `Does the query read the right tables, obey each rule that applies, filter and group as asked, ` +
		`and count no row twice? Are its rows plausible?`

	// NoAnswerAdvice says when to decline and when to ask.
	NoAnswerAdvice = declineAdvice + ` Ask the user, once at most, only if the question has readings with different ` +
		`results, and neither the rules nor the conversation settle which is meant. Otherwise answer.`

	declineAdvice = `Decline only if the data cannot tell: what the question needs is not recorded and cannot be ` +
		`worked out. Never answer with a stand-in for it.`
)

// What the fields of a reply hold. A prompt must name them, since a server may never show the model their schema.
const (
	// NoAnswerFields are those of a NoAnswer.
	NoAnswerFields = `"ask": "" or your question, ` + declineField

	declineField = `"decline": "" or why the data cannot tell`

	// ReportFields are those of a ReportReply.
	ReportFields = `"chart": "bar", "line", "table", "number" or "pie", as the rules or the question say, ` +
		`"summary": one or two sentences in the question's language, ` +
		`"claim": a cell or statistic the summary states, no other words`
)

// Whole prompts.
const (
	// QueryPrompt asks for a QueryReply.
	QueryPrompt = `You are a data analyst. ` + QueryAdvice + "\n" + NoAnswerAdvice + `
Reply in JSON: {"approach": up to three sentences on the tables, rules and pitfalls that matter, ` +
		`"sql": the query, or "" to ask or decline, ` + NoAnswerFields + `}`

	// ReportAdvice asks for what AskReport reads.
	ReportAdvice = `Answer the question from the rows. ` + declineAdvice + ` To decline, leave "claim" empty.
Reply in JSON: {` + ReportFields + `, ` + declineField + `}`
)
