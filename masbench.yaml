# Settings for masbench, in this folder and on the Compose stack, whose workers mount this file. Keys go in .env.
#
# max_calls: 12
#
# variants:
#   patient: {design: single, max_attempts: 3}
#
# providers:
#   lab: {preset: vllm, endpoint: "http://gpu.internal:8000/v1"}
#
# agents:
#   mine: http://host.docker.internal:8000/answer
#   script: {command: python agent.py, concurrency: 4}
