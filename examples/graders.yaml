# For EVENHAND_GRADERS_FILE, with examples/grader.py running on both ports.
fair:
  url: http://127.0.0.1:8101/assess
  score: result.score
careless:
  url: http://127.0.0.1:8102/assess
  score: result.score
  version: "2026-03"
  usd_per_call: 0.002
