"""Learners that follow a stay hour by hour, and the utility that they are trained for."""
