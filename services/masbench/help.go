package main

import (
	"strings"

	"github.com/alecthomas/kong"

	"github.com/masbench/masbench/services"
)

// longHelp holds the help texts that do not fit in their flags' tags.
func longHelp() kong.Vars {
	designs := strings.Join(services.Builtin().DesignNames(), ", ")
	return kong.Vars{
		"agent": "Your own agent, as one more variant. Repeat it for several. See docs/agents.md.",
		"answers": "A table with a task and an sql in each row, or BIRD's, Spider's or Defog's predictions. " +
			"Repeat it for several.",
		"answers_variant": "Queries that were made elsewhere, as one more variant: any file that grade reads. It needs " +
			"no model. Repeat it for several.",
		"ask_suite":   "Take the database and the rules from this suite. With no database at all, sales is used.",
		"ask_variant": "The variant that answers: " + designs + ", or one of masbench.yaml.",
		"backend":     "demo is scripted and free. An experiment is a demo unless this or --model says otherwise.",
		"command": "Your own program, run with no shell once a trial, as one more variant. Repeat it for several. " +
			"See docs/agents.md.",
		"concurrency": "Trials in flight. By default the scheduler finds what the provider can take.",
		"database": "A reader's URL for your PostgreSQL; {db} stands for a task's database. With a password, " +
			"set DATABASE_URL instead: others can see a command line.",
		"fail_under": "Exit with status 3 if final success is under this: 0.8, 80% or mas=0.8.",
		"format":     "html writes the three report files; md, json, csv and text go to standard output.",
		"init_file":  "The file to write: .yaml, .json, .csv, .tsv, .xlsx or .jsonl; or - for YAML on standard output.",
		"out":        "Where report.html, results.json and metrics.csv go (default results/BACKEND_TIME).",
		"prompt":     "Replace a role's prompt. 'masbench init --prompts DIR' writes the built-in ones.",
		"provider":   "A preset or a provider of masbench.yaml (or LLM_PROVIDER): one for all models, or one for each.",
		"reserve":    "How a prompt's tokens are reserved: estimate (a third of its bytes; the default) or bytes.",
		"resume_run": "The run's id, its report's folder, or latest. By default, the newest that is paused.",
		"retry_errors": "Run again the trials that ended in provider_error or harness_error. " +
			"What they spent stays on record.",
		"reuse":  "Take this run's trials wherever variant and task are unchanged, and pay only for the rest.",
		"rules":  "Business rules that every variant is given. Several files are joined.",
		"search": "The web source, where both TAVILY_API_KEY and SEARXNG_URL are set.",
		"setup": "A .sql file or a dump, or a folder of them, to load into masbench's own PostgreSQL. " +
			"Several are loaded in turn.",
		"suite":   "A built-in suite (sales, sales-full, warehouse), or a YAML, CSV, TSV, xlsx or JSON file.",
		"variant": "Variants to compare: " + designs + ", those of masbench.yaml, or all (default workflow,single,mas).",
	}
}
