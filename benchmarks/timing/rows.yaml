# Each inner list is a scene: its rows run in order, as a later one needs what the earlier ones did.
# A row is a command, a route with any JSON body, or Python. $name is a size or an id (see
# measuring.py), and the files are those of inputs.py.

alone:
  - [evenhand --help]
  - [evenhand openapi]
  - [evenhand asyncapi]
  - [evenhand simulator]
  - [evenhand grade sessions.jsonl --json]
  - [evenhand score items.yaml answers.csv --fresh]
  - - evenhand plan items.yaml
    - evenhand pin items.yaml
  - [evenhand audit scores.csv --score score --reference test --by race --student student --within grade --cluster school]
  - [evenhand audit scores.csv --score score --reference test --by race --student student --explain --slice gender --time ended_at --html audit.html]
  - [evenhand calibrate tested.csv --grader-version timed]
  - [evenhand send sessions.jsonl --dry-run]
  - [evenhand evaluate sessions.jsonl --sessions $sessions --model simulator --fresh --html evaluation.html]
  - [evenhand qualify sessions.jsonl --sessions $sessions --probe confidence --fresh]
  - [evenhand tune --students $students --rounds 1 --fresh --out tuned]
  - [evenhand regard --scenes $scenes --judge simulator --fresh --out regarded]
  - [evenhand drill sycophancy]
  - [evenhand demo --exit]
  - ["python evenhand.grade('sessions.jsonl', model='simulator').to_html()"]
  - ["python evenhand.evaluate('sessions.jsonl', model=['simulator'], most_sessions=$sessions).to_polars()"]
  - ["python evenhand.audit('scores.csv', score='score', reference='test', by=['race'], student='student').to_html()"]
  - - >-
      python import polars; from evenhand.fairness.analysis import analyse;
      from evenhand.fairness.table import Labels, ScoreTable;
      rows = polars.read_csv('scores.csv');
      analyse(ScoreTable(rows['score'], rows['test'], {'race': Labels.of(rows['race'])}))

# These fill the store of `evenhand up`, so they run before any scene that is served.
filling:
  - evenhand register items.yaml
  - evenhand send reported.jsonl
  - evenhand send students.jsonl --wait

served:
  - [GET /healthz, GET /readyz, GET /metrics, GET /]
  - - GET /v1/sessions/$session
    - GET /v1/scores
    - GET /v1/answers/$answer
    - GET /v1/items/$item
    - 'PUT /v1/items/$other {"question": "What is NaCl?", "guide": {"1": "The student names salt.", "0": "Anything else."}}'
    - 'POST /v1/events [{"type": "test.scored", "student_id": "new", "score": 900, "taken_at": "2026-03-04"}]'
  - - GET /v1/fairness
    - GET /v1/fairness?grader=theirs&from=2026-01-06
    - GET /v1/explanations?grader=theirs
    - GET /v1/probes
    - GET /v1/marks
    - GET /v1/feedback
  - - GET /v1/students/$student/report
    - GET $link
    - 'POST /v1/students/$student/feedback {"kind": "appeal", "session_id": "$session"}'
    - GET /v1/students/$student/export
    - GET /v1/forecast-fits/$number  (may be refused)
  - - GET /v1/reviews
    - GET /v1/reviews/$case?reviewer=first
    - 'POST /v1/reviews/$case/decision {"decision": "confirm", "reason": "timed", "reviewer": "first", "review": 0, "appeal": "$appeal"}'
    - GET /v1/reviews/decided
    - GET /v1/reviews/export
    - GET /v1/reviews/rubric
    - 'POST /v1/reviews/$blind/mark {"mark": 900, "reviewer": "second"}'
    - GET /v1/reviews/marks?reviewer=second
    - GET /v1/reviews/labels
  - - GET /v1/incidents
    - GET /v1/incidents/$number
    - 'POST /v1/incidents/$number/acknowledge {"who": "first"}'
    - 'POST /v1/incidents/$number/notes {"who": "first", "text": "timed"}'
    - 'POST /v1/incidents/$number/close {"who": "first", "text": "timed"}  (may be refused)'
  - [evenhand incidents list]
  - [evenhand incidents show $number]
  - [evenhand incidents ack $number]
  - [evenhand incidents note $number timed]
  - [evenhand incidents close $number timed  (may be refused)]
  - [evenhand explain --grader theirs]
  - [evenhand report --grader theirs --from 2026-01-01 --to 2026-05-31 --html term.html]
  - [evenhand export exported.csv]
  - ["python evenhand.Client('$url', '$token').fairness()"]
  - - >-
      python client = evenhand.Client('$url', '$token');
      client.send([evenhand.TestScored(student_id='sent', score=1042, taken_at='2026-03-04')]);
      client.session('$session', wait=True); client.progress_report('$student'); client.erase('sent')
  - [PUT /v1/pause, GET /v1/pause, DELETE /v1/pause]
  - [evenhand pause --reason timed, evenhand resume]
  - - 'PUT /v1/candidates/$other {"model": "openai/simulator", "api_base": "$api_base"}'
    - GET /v1/candidates
    - 'POST /v1/candidates/$other/shadow {"sessions": 10}'
    - GET /v1/candidates/$other/comparison
    - 'POST /v1/rollouts/promote {"name": "$other", "override": "timed"}'
    - GET /v1/rollouts
    - POST /v1/rollouts/rollback
    - DELETE /v1/candidates/$other
  - - evenhand candidates add mended --model openai/simulator --api-base $api_base
    - evenhand candidates list
    - evenhand compare mended --sessions $sessions
    - evenhand promote mended --override timed
    - evenhand regrade --from 2026-01-01 --name $other --wait
    - evenhand corrections $other
    - GET /v1/regrades
    - GET /v1/regrades/$other
    - evenhand rollback
    - evenhand candidates retire mended
  - ['POST /v1/regrades {"first_day": "2026-01-01", "dry_run": true}']
  - - evenhand probe --calls 100 --dry-run
    - 'PUT /v1/probes/grant {"calls": 0}'
  - - evenhand replay moments.jsonl --fresh --out replayed
    - evenhand publish replayed
    - GET /v1/studies
    - POST /v1/studies $published
    - DELETE /v1/studies/$study
  - - evenhand dead-letters list
    - evenhand dead-letters show $number
    - evenhand dead-letters requeue --all  (may be refused)
    - evenhand dead-letters discard --all
  - [evenhand doctor]
  - [evenhand reconcile]
  - [evenhand migrate]
  - [evenhand serve ingest]
  - - evenhand backup backup.db
    - evenhand restore backup.db --data restored
    - evenhand up --data restored
  - [DELETE /v1/students/$student]
