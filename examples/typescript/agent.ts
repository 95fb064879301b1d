// A tool-calling agent for masbench, on the OpenAI SDK. It streams each reply.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import OpenAI from "openai";

type Trial = Record<"question" | "hints" | "schema" | "rules" | "model" | "token" | "base_url" | "sql_url", string> & {
  errors: { sql: string; error: string }[];
};

function tool(name: string, description: string, fields: string[]): OpenAI.ChatCompletionTool {
  const properties = Object.fromEntries(fields.map((field) => [field, { type: "string" }]));
  const parameters = { type: "object", properties, required: fields };
  return { type: "function", function: { name, description, parameters } };
}

const tools = [
  tool("run_sql", "Run one PostgreSQL SELECT, and see its rows or its error.", ["sql"]),
  tool(
    "answer",
    "Finish with the final query, its chart (bar or line), a summary, and as the claim a cell or statistic it states.",
    ["sql", "chart", "summary", "claim"],
  ),
];

async function runSQL(trial: Trial, body: string): Promise<string> {
  const headers = { Authorization: `Bearer ${trial.token}` };
  const response = await fetch(trial.sql_url, { method: "POST", headers, body });
  return response.ok ? ((await response.json()) as { text: string }).text : response.text();
}

async function answer(trial: Trial): Promise<string> {
  const client = new OpenAI({ baseURL: trial.base_url, apiKey: trial.token });
  const errors = trial.errors.map((e) => `Query: ${e.sql}\nWhat went wrong: ${e.error}\n`).join("");
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    {
      role: "system",
      content: `PostgreSQL schema:\n${trial.schema}\nRules:\n${trial.rules}\nRun a query, then answer.`,
    },
    { role: "user", content: `Question: ${trial.question}\n${trial.hints}\n${errors}` },
  ];
  // masbench ends the loop: it refuses further calls once the budget is used up.
  for (;;) {
    const request = { model: trial.model, messages, tools, tool_choice: "required" as const, temperature: 0 };
    const { content, tool_calls } = await client.chat.completions.stream(request).finalMessage();
    if (!tool_calls?.length) throw new Error(`the model called no tool, and said: ${content}`);
    messages.push({ role: "assistant", content, tool_calls });
    for (const call of tool_calls.filter((call) => call.type === "function")) {
      if (call.function.name === "answer") return call.function.arguments;
      messages.push({ role: "tool", tool_call_id: call.id, content: await runSQL(trial, call.function.arguments) });
    }
  }
}

const port = Number(process.env.PORT ?? 8001);
createServer(async (request, response) => {
  try {
    response.end(await answer((await json(request)) as Trial));
  } catch (error) {
    // masbench records the message with the trial.
    response.writeHead(500).end(String(error));
  }
}).listen(port, process.env.HOST ?? "127.0.0.1", () => console.log(`listening on port ${port}`));
