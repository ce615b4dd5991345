title: Proofboard
headline: Agent leaderboards that a sceptic can check
description: >-
  Proofboard turns repeated runs of agents into a static site like this one. It says which differences
  are more than chance, and every bar leads to its episodes and traces. The boards here show how, with a tiny
  model and numerical agents.
