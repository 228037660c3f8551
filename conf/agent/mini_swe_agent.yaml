# mini-swe-agent, with the packages pinned in agents/mini_swe_agent/requirements.txt.
kind: command
build: shipped:mini_swe_agent
version: 2.4.6
command: exec $KIT/start
wraps: true
