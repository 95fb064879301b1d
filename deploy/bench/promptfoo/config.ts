// promptfoo's configuration: a test for each task, graded by an assertion.
import { type Answer, isRight, tasks } from "../trial.js";

const grade = (output: Answer | string, expected: string[]) =>
  isRight(typeof output === "string" ? JSON.parse(output) : output, expected);

export default {
  prompts: ["{{question}}"],
  providers: ["file://provider.js"],
  tests: tasks.map(({ question, expected }) => ({
    vars: { question },
    assert: [{ type: "javascript", value: (output: Answer | string) => grade(output, expected) }],
  })),
};
