"""A tool loop on the Anthropic SDK, which streams each reply and runs queries on DATABASE_URL with psycopg.

Usage: python anthropic_tool_loop.py [QUESTION], or with the question on standard input. It needs ANTHROPIC_API_KEY.
"""

import json
import os
import sys
from contextlib import closing

import psycopg2
from anthropic import Anthropic
from anthropic.types import MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock
from psycopg2.extensions import cursor as Cursor

INSTRUCTIONS = """You answer questions about the PostgreSQL database below.
Run one SELECT whose rows are the whole answer. If it fails, correct it and run it again.
Finish by saying what it found.

"""
TABLES = """
SELECT table_schema, table_name, string_agg(column_name || ' ' || data_type, ', ' ORDER BY ordinal_position)
FROM information_schema.columns WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
GROUP BY 1, 2 ORDER BY 1, 2"""
RUN_SQL: ToolParam = {
    "name": "run_sql",
    "description": "Run one SELECT, and get its first 50 rows or its error.",
    "input_schema": {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]},
}


def run_sql(cursor: Cursor, call: ToolUseBlock) -> ToolResultBlockParam:
    try:
        cursor.execute(str(call.input.get("sql", "")))
        rows = json.dumps(cursor.fetchmany(50), default=str)
    except psycopg2.Error as error:
        return {"type": "tool_result", "tool_use_id": call.id, "content": str(error), "is_error": True}
    return {"type": "tool_result", "tool_use_id": call.id, "content": rows}


def answer(cursor: Cursor, question: str) -> str:
    cursor.execute(TABLES)
    system = INSTRUCTIONS + "\n".join(f"{schema}.{table}({columns})" for schema, table, columns in cursor)
    client, model = Anthropic(), os.environ.get("MODEL", "claude-haiku-4-5")
    messages: list[MessageParam] = [{"role": "user", "content": question}]
    while True:
        with client.messages.stream(
            model=model, max_tokens=1024, system=system, tools=[RUN_SQL], messages=messages
        ) as stream:
            reply = stream.get_final_message()
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [run_sql(cursor, block) for block in reply.content if block.type == "tool_use"]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


if __name__ == "__main__":
    with closing(psycopg2.connect(os.environ["DATABASE_URL"])) as connection:
        connection.autocommit = True  # so that a failed query does not block the next
        print(answer(connection.cursor(), sys.argv[1] if len(sys.argv) > 1 else sys.stdin.read()))
