"""The Grafana dashboards."""

import json

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.generate.dashboards import fairness, grader_behaviour, pipeline, studies


def as_json() -> dict[str, str]:
    boards = {
        "fairness": fairness.dashboard(),
        "grader-behaviour": grader_behaviour.dashboard(),
        "pipeline": pipeline.dashboard(),
        "studies": studies.dashboard(),
    }
    return {
        name: json.dumps(board.build(), cls=JSONEncoder, indent=1, sort_keys=True) + "\n"
        for name, board in boards.items()
    }
