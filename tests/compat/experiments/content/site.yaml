title: Experiments
