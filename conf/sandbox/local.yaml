# A temporary folder. The agent's commands run on this machine, with your rights and your network.
kind: local
