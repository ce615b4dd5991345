# A real model on a laptop's CPU: do three examples help it, and does temperature?
#
#   micromamba create -y -n llama -c conda-forge 'llama.cpp=*=cpu*'
#   uv run examples/smollm2/convert.py model.gguf
#   micromamba run -n llama llama-server -m model.gguf --host 127.0.0.1 --port 8080 \
#       --ctx-size 4096 --parallel 2 --threads 2 --jinja --no-webui --offline
#   proofboard run examples/smollm2/plan.yaml
#
# Its records are in results/. To add runs of your own beside them, give the plan a new `job`. The base
# image comes from .ci/base-image; without that setting the tasks use a public one.
benchmark: starter-basics
tasks: starter
only:
  - copy-file
  - count-lines
  - create-file
  - delete-logs
  - find-errors
  - make-directory
  - make-executable
  - rename-file
  - sort-names
  - write-greeting
runs: 5
concurrency: 2

endpoints:
  llama.cpp:
    url: http://127.0.0.1:8080/v1

prompts:
  zero-shot:
    system: &system >-
      You work in a Linux terminal, in the task's folder. Answer with one markdown code block that starts
      with ```bash and holds the command for the task. When you are shown its exit code, reply: Done.
  three-shot:
    system: *system
    examples:
      - task: Save the first 3 lines of poem.md to top.md.
        reply: "```bash\nhead -n 3 poem.md > top.md\n```"
      - &done {task: "[exit code 0]", reply: Done.}
      - task: Create a symbolic link named latest to v2.
        reply: "```bash\nln -s v2 latest\n```"
      - *done
      - task: Write today's date to stamp.md.
        reply: "```bash\ndate > stamp.md\n```"
      - *done

settings:
  agent: terminal
  tools: shell-block
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  model_revision: a10cc1512eabd3dde888204e902eca88bddb4951
  variant: Q8_0
  provider: llama.cpp
  endpoint: llama.cpp
  context_window: 2048
  # llama.cpp's own defaults, spelled out so that the records hold them.
  top_k: 40
  top_p: 0.95
  min_p: 0.05
  max_tokens: 32
  max_steps: 2
  max_output_chars: 400
  command_timeout: 5
  base_image: proofboard-base

matrix:
  prompt: [zero-shot, three-shot]
  temperature: [0.2, 0.8]
