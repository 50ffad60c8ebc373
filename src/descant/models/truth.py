"""One answer is right."""

from descant.answers import Shard, Task
from descant.engine import Parts
from descant.models import dawid_skene, vote
from descant.models.contract import Fit, Options


def fit(shards: Parts[Shard], task: Task, options: Options) -> Fit:
    return (dawid_skene if task.kind == "single" else vote).fit(shards, task, options)
