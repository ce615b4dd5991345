# These are the rules and the words of a verdict on two entries, for the terminal, the page and the browser.
#
# Each part lists cases. The first case whose `when` holds is taken, and its other keys are texts of the verdict.
# A text whose name ends in _caution is shown as a warning.
# `when` compares a fact with a number or another fact, and is false where a fact is unknown. comparison.py
# lists the facts, and verdict.py the thresholds. A text quotes a fact or an earlier text as {name}, or as
# {name:format}. The formats are margin (a gap with its unit), size (the same, but bare for the score), dollars
# and p; any other is a noun to be counted. Gaps are in scores, so a positive one favours A in any metric.

words:
  - when: by_metric > 0
    a_wins: A has the {better} {metric}
    b_wins: B has the {better} {metric}
    wins: has the {better} {metric}
    level_on: have the same {metric} on
    zero: the worst
  - a_wins: A scores higher than B
    b_wins: B scores higher than A
    wins: scores higher
    level_on: score the same on
    zero: "0"

headline:
  - when: rerun_p > level
    headline: Not distinguishable
  - when: p > level and difference > 0
    headline: A {wins} on these tasks
  - when: p > level
    headline: B {wins} on these tasks
  - when: difference > 0
    headline: "{a_wins}"
  - headline: "{b_wins}"

lead:
  - when: difference > 0
    lead: A leads by {difference:margin} on {tasks:task}.
    likely: between {low:size} and {high:size}
  - when: difference < 0
    lead: B leads by {difference:margin} on {tasks:task}.
    likely: between {high:size} and {low:size}
  - lead: A and B {level_on} {tasks:task}.

rerun:
  - when: difference == 0
    so_far: "{lead}"
  - when: rerun_p > level
    so_far: "{lead} Luck between runs could explain that."
  - so_far: "{lead} That is more than luck between runs."

explanation:
  - when: tasks == 0
    explanation: A and B have no task that both played.
  - when: tasks == 1
    explanation: "{so_far} One task says nothing of other tasks."
  - when: standard_error == 0 and difference == 0
    explanation: "{so_far} They differ on no task, so there is no interval. Other tasks may part them."
  - when: standard_error == 0
    explanation: "{so_far} Every task differs alike, so there is no interval and a sign test decides."
  - when: p > level
    explanation: >-
      {so_far} On other tasks like these, the truth could be anything from B ahead by {low:size} to A ahead by
      {high:size}.
  - explanation: "{so_far} On other tasks like these, its lead is likely {likely}."

lost_caution:
  - when: lost > 0
    lost_caution: >-
      There is no usable score for {lost:episode}, through no fault of the agent. An Average counts those as {zero},
      but this comparison uses only what both played.

budget_caution:
  - when: budgets > 1
    budget_caution: >-
      These entries have different budgets, so they are not ranked together. The gap includes what the budget buys.

tasks_caution:
  - when: families > 0
    tasks_caution: >-
      Tasks of one family are alike, so for other tasks the evidence is that of {families} families.
  - when: tasks > 1 and tasks < few_tasks
    tasks_caution: With fewer than {few_tasks} tasks, the tests and their intervals are approximate.

runs_caution:
  - when: rerun_p <= level and most_runs < 2
    runs_caution: >-
      Each entry has one run, which cannot show how far a whole run drifts. A gap of a few points needs a second.

small_print:
  - small_print: >-
      These tasks: {rerun_p:p}. Tasks like these: {p:p}. Ranks are for these tasks, and allow for all the pairs
      on the board, so they are more cautious.

more_runs:
  - when: more_runs_a > 0 and more_runs_b > 0
    more_runs: "{more_runs_a:more run} of A and {more_runs_b:more run} of B"
  - when: more_runs_a > 0
    more_runs: "{more_runs_a:more run} of A"
  - when: more_runs_b > 0
    more_runs: "{more_runs_b:more run} of B"

bill:
  - when: cost_needed > 0
    runs_and_bill: About {more_runs}, for {cost_needed:dollars}
  - when: runs_needed > 0
    runs_and_bill: About {more_runs}

other_tasks:
  - when: tasks_needed > 0
    other_tasks: A claim about tasks like these takes about {tasks_roughly:task} in place of {tasks}.
  - other_tasks: A claim about other tasks takes more of them.

# This part says what would settle the question. `compare --json` prints `advice`.
advice:
  - when: p <= level
    advice: settled
    answer: No more runs are needed
    reason: The gap is already wider than chance explains.
  - when: rerun_p <= level
    advice: more_tasks
    answer: It is settled for these tasks
    reason: "{other_tasks}"
  - when: difference == 0
    advice: no_gap
    answer: There is no gap to settle
    reason: More runs or tasks could reveal one, but nothing says how many.
  - when: fewest_runs < 2
    advice: second_run
    answer: "{runs_and_bill}"
    reason: >-
      One run cannot tell luck from real differences between tasks, so this is rough, and a second run will
      sharpen it. {other_tasks}
  - advice: more_runs
    answer: "{runs_and_bill}"
    reason: >-
      If the gap is real and of this size, {runs_needed:run} of each would show it on these tasks four times in
      five. {other_tasks}
