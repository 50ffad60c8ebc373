"""Times `design` on small and large studies: python -m benchmarks.design"""

import time
import warnings
from tempfile import TemporaryDirectory

import descant

STUDIES = {
    "one choice": {"scheme": "plutchik"},
    "six questions": {"template": "emotions-explained"},
    "best-worst": {"labels": ["valence"], "tuple_size": 4},
    "pairs": {"labels": ["valence"], "tuple_size": 2},
}


def seconds(items, options):
    texts = [f"term {n}" for n in range(items)]
    with TemporaryDirectory() as folder:
        began = time.process_time()
        descant.design(texts, **options).write(folder)
        return time.process_time() - began


if __name__ == "__main__":
    warnings.simplefilter("ignore", descant.DescantWarning)
    seconds(100, STUDIES["best-worst"])
    for name, options in STUDIES.items():
        small, large = seconds(5_000, options), seconds(50_000, options)
        print(f"{name:14} 50,000 items: {large:.1f} CPU seconds, {large / small:.1f} times as long as 5,000")
