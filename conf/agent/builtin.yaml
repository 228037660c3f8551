# The short tool loop in tarebench/agent/builtin.py.
kind: builtin
