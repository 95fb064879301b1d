#!/bin/sh
# Answers a question about the database at DATABASE_URL with curl, jq and psql. It needs OPENAI_API_KEY.
#
# Usage: agent.sh [QUESTION], or with the question on standard input.
set -eu

question=${1-$(cat)}
messages='[]'
sql_format='{"type": "json_schema", "json_schema": {"name": "one_select", "strict": true, "schema": {"type": "object",
	"properties": {"sql": {"type": "string"}}, "required": ["sql"], "additionalProperties": false}}}'

# say ROLE TEXT adds a message to the conversation.
say() {
	messages=$(printf %s "$messages" | jq -c --arg role "$1" --arg text "$2" '. + [{role: $role, content: $text}]')
}

# ask FORMAT prints the model's next message.
ask() {
	printf %s "$messages" |
		jq --arg model "${MODEL:-gpt-4.1-mini}" --argjson format "$1" \
			'{model: $model, temperature: 0, response_format: $format, messages: .}' |
		curl --silent --show-error "${OPENAI_BASE_URL:-https://api.openai.com/v1}/chat/completions" \
			--header "Authorization: Bearer $OPENAI_API_KEY" --header 'Content-Type: application/json' --data-binary @- |
		jq --exit-status --raw-output '.choices[0].message.content // error(.error.message)'
}

# The leading space keeps psql from taking a backslash for one of its own commands, such as \! for a shell.
query() { psql "$DATABASE_URL" --no-psqlrc --csv --command " $1"; }

tables=$(query "SELECT table_schema || '.' || table_name AS name,
	string_agg(column_name || ' ' || data_type, ', ' ORDER BY ordinal_position) AS columns
	FROM information_schema.columns WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
	GROUP BY 1 ORDER BY 1")
say system "Write one PostgreSQL SELECT whose rows answer the user's question. These are the tables:
$tables"
say user "$question"

for _ in 1 2 3; do
	reply=$(ask "$sql_format")
	say assistant "$reply"
	if result=$(query "$(printf %s "$reply" | jq --raw-output .sql)" 2>&1); then
		say user "Answer in a sentence. The query gave:
$(printf '%s\n' "$result" | sed -n 1,50p)"
		ask '{"type": "text"}'
		exit
	fi
	say user "Correct the query. It failed with: $result"
done
echo "No query worked: $result" >&2
exit 1
