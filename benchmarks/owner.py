"""How soon the owner's pages answer in a large study: `python -m benchmarks.owner`."""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.server import make_study
from benchmarks.visitor import Visitor, served

PAGES = ("/owner", "/manage", "/texts", "/adjudicate")
REPEATS = 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--answers", type=int, default=200_000)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        make_study(Path(scratch), options.items, options.answers, "terms")
        with served(scratch) as (_, port, links):
            owner = Visitor(port, "", path="/owner")
            owner.request(link=links["owner"])
            while "Fitted" not in owner.request().html:
                time.sleep(1)
            print("page        median ms  slowest ms")
            for page in PAGES:
                timings = []
                for _ in range(REPEATS):
                    start = time.perf_counter()
                    assert owner.request(link=page).status == 200
                    timings.append(1000 * (time.perf_counter() - start))
                print(f"{page:10}  {median(timings):9.0f}  {max(timings):10.0f}")


if __name__ == "__main__":
    main()
