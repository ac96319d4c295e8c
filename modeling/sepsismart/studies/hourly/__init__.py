"""What the studies of sepsis onset add to the runner: learners, the utility and transfer."""
