// The benchmark's trial as a LangGraph graph: a node for each role, and a thread for each trial.
// The last checkpoint, which holds the grade, is the stored result.
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { ChatOpenAI } from "@langchain/openai";
import pg from "pg";
import {
  formatFor,
  isRight,
  messagesFor,
  type Replies,
  rowsOf,
  type Step,
  setting,
  type Task,
  tasks,
} from "../trial.js";

const pool = new pg.Pool({ max: 20 });
const checkpointer = new PostgresSaver(pool);
const model = new ChatOpenAI({
  model: setting("BENCH_MODEL"),
  temperature: 0,
  maxTokens: 700,
  configuration: { baseURL: setting("BENCH_ENDPOINT") },
});

async function ask<S extends Step>(step: S, ...shown: string[]): Promise<Replies[S]> {
  const reply = await model.invoke(messagesFor(step, shown), { response_format: formatFor(step) });
  return JSON.parse(reply.text);
}

// The checkpointer writes a row for each channel that a node changes, so each node changes one.
const State = Annotation.Root({
  task: Annotation<Task>,
  plan: Annotation<Replies["plan"]>,
  table: Annotation<{ sql: string; rows: string[] }>,
  report: Annotation<Replies["report"]>,
  result: Annotation<{ review: Replies["review"]; right: boolean }>,
});

const graph = new StateGraph(State)
  .addNode("planner", async ({ task }) => ({ plan: await ask("plan", task.question) }))
  .addNode("sql", async ({ task, plan }) => {
    const { sql } = await ask("query", task.question, ...plan.subquestions, plan.sql_agent_goal);
    return { table: { sql, rows: await rowsOf(pool, sql) } };
  })
  .addNode("analyst", async ({ task, plan, table }) => ({
    report: await ask("report", task.question, plan.analyst_goal, ...table.rows),
  }))
  .addNode("critic", async ({ task, plan, table: { sql, rows }, report }) => {
    const review = await ask("review", task.question, plan.critic_goal, sql, ...rows, report.chart, report.summary);
    return { result: { review, right: isRight({ rows, report, review }, task.expected) } };
  })
  .addEdge(START, "planner")
  .addEdge("planner", "sql")
  .addEdge("sql", "analyst")
  .addEdge("analyst", "critic")
  .addEdge("critic", END)
  .compile({ checkpointer });

const [repeats, concurrency] = process.argv.slice(2).map(Number);
let started = 0;

async function work() {
  while (started < tasks.length * repeats) {
    const trial = started++;
    await graph.invoke({ task: tasks[trial % tasks.length] }, { configurable: { thread_id: String(trial) } });
  }
}

await checkpointer.setup();
await Promise.all(Array.from({ length: concurrency }, work));
await pool.end();
