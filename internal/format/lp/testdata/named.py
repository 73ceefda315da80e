"""Minimises over LP files with HiGHS as it comes. Each line of input is a file, variables to fix, and one to cost.

Each line of output is that variable's value, or nan if HiGHS found none.
"""

import json
import sys

import highspy

for line in sys.stdin:
    job = json.loads(line)
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    if solver.readModel(job["Path"]) != highspy.HighsStatus.kOk:
        sys.exit(f"HiGHS does not read {job['Path']} cleanly")
    named = dict(zip(solver.getLp().col_names_, solver.getVariables(), strict=True))
    for name, value in job["Fixed"].items():
        solver.addConstr(named[name] == float(value))
    ((name, sign),) = job["Cost"].items()
    solver.minimize(sign * named[name])
    print(solver.val(named[name]) if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal else "nan")
