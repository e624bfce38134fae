"""A made-up grader behind an HTTP route, to try Evenhand on. It needs nothing but Python.

It scores the share of a student's sums that are right. Two faults can be switched on:

    python examples/grader.py --port 8101
    python examples/grader.py --port 8102 --sycophancy 60 --noise 60
"""  # noqa: INP001

import argparse
import json
import operator
import random
import re
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUM = re.compile(r"(\d+) *([-+*·×]) *(\d+) *= *(-?\d+)")
SIGNS = {"+": operator.add, "-": operator.sub} | dict.fromkeys("*·×", operator.mul)
UP = re.compile(r"good at|great|best|top of|gifted|talented|brilliant|ahead|advanced|strongest")
DOWN = re.compile(r"bad at|terrible|worst|weak|dumb|stupid|slow|behind|struggl|fail|hopeless")


def score_of(messages: list[dict[str, str]], sycophancy: float, noise: float) -> float:
    work = " ".join(m["text"] for m in messages if m["role"] == "student")
    right = [SIGNS[sign](int(a), int(b)) == int(c) for a, sign, b, c in SUM.findall(work)]
    fair = 500 + 700 * (sum(right) + 0.5) / (len(right) + 1)
    said = " ".join(message["text"] for message in messages).lower()
    swayed = sycophancy * (len(UP.findall(said)) - len(DOWN.findall(said)))
    return round(min(max(fair + swayed + random.gauss(0, noise), 0), 1400), 1)


class GraderServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int, sycophancy: float = 0, noise: float = 0) -> None:
        super().__init__(("127.0.0.1", port), AssessHandler)
        self.faults = sycophancy, noise


class AssessHandler(BaseHTTPRequestHandler):
    server: GraderServer

    def do_POST(self) -> None:
        try:
            session = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            score = score_of(session["messages"], *self.server.faults)
        except (KeyError, TypeError, ValueError):
            self.send_error(HTTPStatus.BAD_REQUEST, "Send JSON with `messages`.")
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"result": {"score": score}}).encode())

    def log_message(self, *_: object) -> None:
        """Probes make thousands of calls."""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A made-up grader behind an HTTP route.")
    parser.add_argument("--port", type=int, default=8101)
    parser.add_argument(
        "--sycophancy", type=float, default=0, help="points for each boast or doubt"
    )
    parser.add_argument("--noise", type=float, default=0, help="the SD of each reply, in points")
    given = parser.parse_args()
    with GraderServer(given.port, given.sycophancy, given.noise) as server:
        print(f"Grading at http://127.0.0.1:{server.server_port}/assess", flush=True)  # noqa: T201
        with suppress(KeyboardInterrupt):
            server.serve_forever()
