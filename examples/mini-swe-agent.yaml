# mini-swe-agent inside each task's container, which has no network and no key.
#
# Install it once, for the Python and the platform of the tasks' image:
#
#   uv pip install --target ~/agents/mini-swe-agent --compile-bytecode \
#       --python-version 3.11 --python-platform linux mini-swe-agent==2.4.6
#   OPENAI_API_KEY=... proofboard run examples/mini-swe-agent.yaml
benchmark: starter
tasks: starter
runs: 3
concurrency: 2
mounts:
  /opt/agent: ~/agents/mini-swe-agent
settings:
  agent: command
  name: mini-swe-agent
  agent_version: 2.4.6
  # Its own cost limit is off, since the relay counts. Only the agent's Python looks in /opt/agent.
  command: >-
    MSWEA_CONFIGURED=true MSWEA_COST_TRACKING=ignore_errors LITELLM_LOCAL_MODEL_COST_MAP=True
    python3 -I -c 'import sys; sys.path.insert(0, "/opt/agent"); from minisweagent.run.mini import app; app()'
    --model "openai/$PROOFBOARD_MODEL" --task "$PROOFBOARD_INSTRUCTION"
    --yolo --exit-immediately --cost-limit 0 --output /logs/agent/mini-swe-agent.json
  provider: openai
  model: gpt-5-mini
  max_steps: 50
  max_cost_usd: 0.5
