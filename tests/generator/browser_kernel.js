// test_browser_kernel.py runs this with Deno. It reads cases as JSON, and prints what the browser would find.

import { factsOf } from "../../templates/static/js/compare/facts.js";
import { verdictOn } from "../../templates/static/js/compare/verdict.js";
import { scoresOn } from "../../templates/static/js/lib/statistics.js";

const { rules, pairs = [], subsets = [] } = await new Response(Deno.stdin.readable).json();
const found = [];
for (const [a, b, weights, budgets] of pairs) {
  const facts = { ...factsOf(a, b, weights, rules.thresholds), budgets };
  found.push([facts, verdictOn(facts, rules)]);
}
for (const [runs, tasks, weights, k] of subsets) found.push(scoresOn(runs, tasks, weights, k));
console.log(JSON.stringify(found));
