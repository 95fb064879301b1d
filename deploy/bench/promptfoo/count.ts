// Prints how many right trials the last eval in a promptfoo database has.
import { DatabaseSync } from "node:sqlite";

const database = new DatabaseSync(process.argv[2], { readOnly: true });
const last = "SELECT id FROM evals ORDER BY created_at DESC LIMIT 1";
console.log(database.prepare(`SELECT count(*) AS n FROM eval_results WHERE success AND eval_id = (${last})`).get()?.n);
