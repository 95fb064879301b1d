"""LangChain's SQL agent, with its own connection to DATABASE_URL.

Usage: python langchain_sql.py [QUESTION], or with the question on standard input. It needs OPENAI_API_KEY.
"""

import os
import sys

from langchain.agents import create_agent
from langchain_community.agent_toolkits.sql.toolkit import SQLDatabaseToolkit
from langchain_community.utilities.sql_database import SQLDatabase
from langchain_openai import ChatOpenAI

INSTRUCTIONS = """You answer questions about a PostgreSQL database.
List its tables and read the schema of those that matter. Then run one SELECT whose rows are the whole answer.
If it fails, correct it and run it again. Finish by saying what it found."""


def main() -> None:
    question = sys.argv[1] if len(sys.argv) > 1 else sys.stdin.read()
    model = ChatOpenAI(model=os.environ.get("MODEL", "gpt-4.1-mini"), temperature=0)
    toolkit = SQLDatabaseToolkit(db=SQLDatabase.from_uri(os.environ["DATABASE_URL"]), llm=model)
    agent = create_agent(model, toolkit.get_tools(), system_prompt=INSTRUCTIONS)
    result = agent.invoke({"messages": [{"role": "user", "content": question}]})
    print(result["messages"][-1].text)


if __name__ == "__main__":
    main()
