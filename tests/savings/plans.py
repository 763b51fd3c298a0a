from playground.features.compare.goal import Goal
from playground.features.compare.sweep import sweep
from playground.savings.plan import plan_for


def planned(comparison, goal=None):
    goal = goal or Goal()
    return plan_for(comparison, sweep(comparison, goal).outcomes, goal)
