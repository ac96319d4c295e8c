"""What the studies of sepsis onset add to the runner: learners, analyses and audits."""
