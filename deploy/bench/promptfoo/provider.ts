// The benchmark's trial as a custom promptfoo provider, which is how promptfoo runs a chain of calls.
import pg from "pg";
import { type Answer, formatFor, messagesFor, type Replies, rowsOf, type Step, setting } from "../trial.js";

interface Completion {
  choices: { message: { content: string } }[];
  usage: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
}

const pool = new pg.Pool({ max: 10, allowExitOnIdle: true });
const url = `${setting("BENCH_ENDPOINT")}/chat/completions`;
const headers = { "content-type": "application/json", authorization: `Bearer ${setting("OPENAI_API_KEY")}` };
const parameters = { model: setting("BENCH_MODEL"), temperature: 0, max_tokens: 700 };

export default class Team {
  id() {
    return "team";
  }

  async callApi(question: string) {
    const tokenUsage = { prompt: 0, completion: 0, total: 0, numRequests: 0 };

    async function ask<S extends Step>(step: S, ...shown: string[]): Promise<Replies[S]> {
      const request = { ...parameters, messages: messagesFor(step, shown), response_format: formatFor(step) };
      const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
      if (!response.ok) throw new Error(`${step}: ${response.status} ${await response.text()}`);
      const { choices, usage } = (await response.json()) as Completion;
      tokenUsage.prompt += usage.prompt_tokens;
      tokenUsage.completion += usage.completion_tokens;
      tokenUsage.total += usage.total_tokens;
      tokenUsage.numRequests++;
      return JSON.parse(choices[0].message.content);
    }

    const plan = await ask("plan", question);
    const { sql } = await ask("query", question, ...plan.subquestions, plan.sql_agent_goal);
    const rows = await rowsOf(pool, sql);
    const report = await ask("report", question, plan.analyst_goal, ...rows);
    const review = await ask("review", question, plan.critic_goal, sql, ...rows, report.chart, report.summary);
    const output: Answer = { rows, report, review };
    return { output, tokenUsage, metadata: { plan, sql } };
  }
}
