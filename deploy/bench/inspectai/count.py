"""Prints how many right trials the Inspect logs in a folder hold."""

import sys

from inspect_ai.log import list_eval_logs, read_eval_log_sample_summaries
from inspect_ai.scorer import CORRECT

samples = (sample for log in list_eval_logs(sys.argv[1]) for sample in read_eval_log_sample_summaries(log))
print(sum(score.value == CORRECT for sample in samples for score in (sample.scores or {}).values()))
