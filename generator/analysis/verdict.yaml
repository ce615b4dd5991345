# These are the rules and the words of a verdict on two entries, for the terminal, the page and the browser.
#
# Each part lists cases. The first case whose `when` holds is taken, and its other keys are texts of the verdict.
# A text whose name ends in _caution is shown as a warning.
# `when` compares a fact with a number or another fact, and is false where a fact is unknown. comparison.py
# lists the facts, and verdict.py the thresholds. A text quotes a fact or an earlier text as {name}, or as
# {name:format}. The formats are points (without a sign) and p; any other is a noun to be counted.

headline:
  - when: p > level
    headline: Not distinguishable
  - when: difference > 0
    headline: A scores higher than B
  - headline: B scores higher than A

lead:
  - when: difference > 0
    lead: A leads by {difference:points} points on {tasks:task}.
    likely: between {low:points} and {high:points}
  - when: difference < 0
    lead: B leads by {difference:points} points on {tasks:task}.
    likely: between {high:points} and {low:points}
  - lead: A and B have the same Average on {tasks:task}.

explanation:
  - when: tasks == 1
    explanation: "{lead} One task allows no test and no interval."
  - when: standard_error == 0 and difference == 0
    explanation: "{lead} They differ on no task, so there is no interval. Other tasks may part them."
  - when: standard_error == 0
    explanation: "{lead} Every task differs alike, so there is no interval and a sign test decides."
  - when: p > level
    explanation: >-
      {lead} On tasks like these, the truth could be anything from B ahead by {low:points} to A ahead by
      {high:points}.
  - explanation: "{lead} On tasks like these, its lead is likely {likely}."

budget_caution:
  - when: budgets > 1
    budget_caution: >-
      These entries have different budgets, so they are not ranked together. The gap includes what the budget buys.

tasks_caution:
  - when: tasks > 1 and tasks < few_tasks
    tasks_caution: With fewer than {few_tasks} tasks, the test and its interval are approximate.

small_print:
  - when: tasks > 1
    small_print: >-
      This is one paired test, uncorrected ({p:p}). Ranks are corrected for all the pairs on the board, so they
      are more cautious.
  - small_print: Ranks are corrected for all the pairs on the board, so they are more cautious.

more_runs:
  - when: more_runs_a > 0 and more_runs_b > 0
    more_runs: "{more_runs_a:more run} of A and {more_runs_b:more run} of B"
  - when: more_runs_a > 0
    more_runs: "{more_runs_a:more run} of A"
  - when: more_runs_b > 0
    more_runs: "{more_runs_b:more run} of B"

# This part says what would settle the question. `compare --json` prints `advice`.
advice:
  - when: p <= level
    advice: settled
    answer: No more runs are needed
    reason: The gap is already wider than chance explains.
  - when: tasks == 1
    advice: more_tasks
    answer: Only more tasks would settle it
    reason: Runs of one task say nothing about other tasks.
  - when: difference == 0
    advice: no_gap
    answer: There is no gap to settle
    reason: More runs or tasks could reveal one, but nothing says how many.
  - when: fewest_runs < 2 and standard_error > 0
    advice: second_run
    answer: Run each at least twice first
    reason: >-
      One run cannot tell luck from real differences between tasks. Without more runs, a gap of this size takes
      about {tasks_roughly:task} in place of {tasks}.
  # With very few tasks the formula can ask for runs that are already there.
  - when: runs_needed > fewest_runs
    advice: more_runs
    answer: About {more_runs}
    reason: >-
      If the gap is real and of this size, {runs_needed:run} of each would show it four times in five. So would
      about {tasks_roughly:task} in place of {tasks}.
  - advice: more_tasks
    answer: Only more tasks would settle it
    reason: >-
      No number of runs on these tasks would reliably confirm a gap of this size. It takes about
      {tasks_roughly:task} in place of {tasks}.
