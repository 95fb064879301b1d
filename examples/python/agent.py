"""A LangGraph agent for masbench: write a query, run it, repair it if it fails, and report."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, TypedDict, TypeVar
from urllib.request import Request, urlopen

from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from pydantic import BaseModel


class Query(BaseModel):
    sql: str


class Report(BaseModel):
    chart: Literal["bar", "line"]
    summary: str
    claim: str


class State(TypedDict, total=False):
    trial: dict[str, Any]
    sql: str
    failed: bool
    notes: str  # what the model is told of earlier queries
    report: Report


Reply = TypeVar("Reply", bound=BaseModel)


def ask(state: State, reply: type[Reply], instruction: str) -> Reply:
    trial = state["trial"]
    model = ChatOpenAI(model=trial["model"], base_url=trial["base_url"], api_key=trial["token"], temperature=0)
    messages = [
        ("system", f"PostgreSQL schema:\n{trial['schema']}\nRules:\n{trial['rules']}"),
        ("user", f"Question: {trial['question']}\n{trial['hints']}\n{state['notes']}\n{instruction}"),
    ]
    return reply.model_validate(model.with_structured_output(reply).invoke(messages))


def write(state: State) -> State:
    query = ask(state, Query, 'Write one SELECT that answers the question. Reply in JSON: {"sql": the query}')
    return {"sql": query.sql}


def run(state: State) -> State:
    trial = state["trial"]
    body = json.dumps({"sql": state["sql"]}).encode()
    with urlopen(Request(trial["sql_url"], body, {"Authorization": f"Bearer {trial['token']}"})) as response:
        result = json.load(response)
    return {"failed": bool(result["error"]), "notes": f"{state['notes']}Query: {state['sql']}\n{result['text']}"}


def report(state: State) -> State:
    fields = '"chart": "bar" or "line", "summary": one sentence, "claim": a cell or statistic the summary states'
    return {"report": ask(state, Report, f"Answer from the rows. Reply in JSON: {{{fields}}}")}


builder = StateGraph(State).add_node(write).add_node(run).add_node(report)
builder.add_edge(START, "write").add_edge("write", "run")
# masbench ends the loop: it refuses further calls once the budget is used up.
builder.add_conditional_edges("run", lambda state: "write" if state["failed"] else "report")
graph = builder.compile()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        trial = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        notes = "".join(f"Query: {e['sql']}\nWhat went wrong: {e['error']}\n" for e in trial["errors"])
        try:
            state = graph.invoke(State(trial=trial, notes=notes))
            status, answer = 200, {"sql": state["sql"], **state["report"].model_dump()}
        except Exception as error:  # masbench records the message with the trial
            status, answer = 500, {"error": str(error)}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


class Server(ThreadingHTTPServer):
    request_queue_size = 1024  # trials come in bursts, and the default is 5


if __name__ == "__main__":
    server = Server((os.environ.get("HOST", "127.0.0.1"), int(os.environ.get("PORT", "8000"))), Handler)
    print(f"listening on port {server.server_port}", flush=True)
    server.serve_forever()
