// The benchmark's trial, as both JavaScript peers do it. Each brings its own way to call the model.
import { readFileSync } from "node:fs";
import type { Pool } from "pg";

export interface Task {
  question: string;
  /** The reference's rows, sorted, each with "|" between its values. */
  expected: string[];
}

export interface Replies {
  plan: { subquestions: string[]; sql_agent_goal: string; analyst_goal: string; critic_goal: string };
  query: { sql: string };
  report: { chart: string; summary: string; claim: string };
  review: { reason: string; verdict: string };
}

export type Step = keyof Replies;
export type Answer = Pick<Replies, "report" | "review"> & { rows: string[] };

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: the benchmark's driver runs this file`);
  return value;
}

const workload: { tasks: Task[]; steps: Record<Step, { system: string; schema: Record<string, unknown> }> } =
  JSON.parse(readFileSync(setting("BENCH_WORKLOAD"), "utf8"));

export const tasks = workload.tasks.slice(0, Number(setting("BENCH_TASKS")));

export const messagesFor = (step: Step, shown: string[]) => [
  { role: "system", content: workload.steps[step].system },
  { role: "user", content: shown.join("\n") },
];

export const formatFor = (step: Step) => ({
  type: "json_schema" as const,
  json_schema: { name: step, strict: true, schema: workload.steps[step].schema },
});

export async function rowsOf(pool: Pool, sql: string): Promise<string[]> {
  const result = await pool.query({ text: sql, rowMode: "array" });
  return result.rows.map((row) => row.join("|"));
}

export const isRight = ({ rows, report, review }: Answer, expected: string[]) =>
  rows.toSorted().join("\n") === expected.join("\n") &&
  rows.some((row) => row.split("|").includes(report.claim)) &&
  review.verdict === "accept";
