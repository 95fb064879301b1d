"""The benchmark's trial as an Inspect task: one solver that makes the four calls, and a scorer."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

import asyncpg
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, ResponseSchema, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import JSONSchema

WORKLOAD = json.loads(Path(os.environ["BENCH_WORKLOAD"]).read_text())
CONFIGS = {
    name: GenerateConfig(
        temperature=0,
        max_tokens=700,
        response_schema=ResponseSchema(name=name, json_schema=JSONSchema.model_validate(step["schema"]), strict=True),
    )
    for name, step in WORKLOAD["steps"].items()
}


async def ask(step: str, *shown: str) -> Any:
    system = ChatMessageSystem(content=WORKLOAD["steps"][step]["system"])
    output = await get_model().generate([system, ChatMessageUser(content="\n".join(shown))], config=CONFIGS[step])
    return json.loads(output.completion)


async def skip_reset(_: object) -> None:
    """Spares the round trip with which asyncpg cleans a connection after each use."""


async def connect() -> "asyncpg.Pool[asyncpg.Record]":
    # No query comes twice, so there is nothing to cache.
    return await asyncpg.create_pool(min_size=1, max_size=10, statement_cache_size=0, reset=skip_reset)


@solver
def roles() -> Solver:
    pool: asyncio.Task[asyncpg.Pool[asyncpg.Record]] | None = None

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        nonlocal pool
        pool = pool or asyncio.create_task(connect())
        question = state.input_text
        plan = await ask("plan", question)
        sql = (await ask("query", question, *plan["subquestions"], plan["sql_agent_goal"]))["sql"]
        rows = ["|".join(map(str, row.values())) for row in await (await pool).fetch(sql)]
        report = await ask("report", question, plan["analyst_goal"], *rows)
        review = await ask("review", question, plan["critic_goal"], sql, *rows, report["chart"], report["summary"])
        state.output.completion = json.dumps({"rows": rows, "report": report, "review": review})
        return state

    return solve


@scorer(metrics=[accuracy()])
def same_rows() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        answer = json.loads(state.output.completion)
        right = (
            sorted(answer["rows"]) == target.target
            and any(answer["report"]["claim"] in row.split("|") for row in answer["rows"])
            and answer["review"]["verdict"] == "accept"
        )
        return Score(value=CORRECT if right else INCORRECT)

    return score


@task
def team() -> Task:
    tasks = WORKLOAD["tasks"][: int(os.environ["BENCH_TASKS"])]
    samples = [Sample(input=each["question"], target=each["expected"]) for each in tasks]
    return Task(dataset=samples, solver=roles(), scorer=same_rows())
