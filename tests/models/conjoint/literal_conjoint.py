"""The equations of OL, EC and EC+, transcribed with dictionaries and loops."""

from collections import Counter, defaultdict
from itertools import combinations
from math import exp, log, prod
from statistics import mean


def normalised(scores):
    top = max(scores.values())
    chances = {key: exp(max(score - top, -500)) for key, score in scores.items()}
    return {key: chance / sum(chances.values()) for key, chance in chances.items()}


def best(chances, sets):
    tied = [key for key, chance in chances.items() if chance >= max(chances.values()) * (1 - 1e-6)]
    return min(tied, key=lambda key: (abs(len(key) * len(sets) - sum(map(len, sets))), len(key), sorted(key)))


def chow_liu(sets, labels):
    def share(like, *among):
        return sum(all((x in given) == (x in like) for x in among) for given in sets) / len(sets)

    def information(pair):
        return sum(log(share(given, *pair) / share(given, pair[0]) / share(given, pair[1])) for given in sets)

    island, edges = {x: x for x in labels}, []
    for a, b in sorted(combinations(sorted(labels), 2), key=lambda pair: -round(information(pair), 6)):
        if island[a] != island[b]:
            edges.append((a, b))
            island = {x: island[a] if at == island[b] else at for x, at in island.items()}

    def chance(like):
        ties = prod(share(like, a, b) / share(like, a) / share(like, b) for a, b in edges)
        return prod(share(like, x) for x in labels) * ties

    def profile(like):
        return sets.count(like), sorted(share(like, x) for x in like if share(like, x) < 1)

    return normalised({s: mean(log(chance(t)) for t in set(sets) if profile(t) == profile(s)) for s in sets})


def literal(answers, items, model, start="tree", order=2, iterations=1):
    """`answers` lists (item, annotator, set); `items` maps an item to its (document, position, speaker)."""
    labels = set().union(*(given for *_, given in answers))
    heard = defaultdict(list)
    for i, k, given in answers:
        heard[i].append((k, given))
    f = {i: Counter({s: sum(s == t for _, t in row) / len(row) for _, s in row}) for i, row in heard.items()}
    if model == "mv":
        return f

    def before(i, count):
        document, position, _ = items[i]
        placed = [j for j in heard if items[j][0] == document and None not in (position, items[j][1])]
        return sorted((j for j in placed if items[j][1] < position), key=lambda j: -items[j][1])[:count]

    def prior(i, s, g):
        if model == "ol":
            return log(g[i][s])
        groups = [[j for j in heard if items[j][0] == items[i][0]]]
        if items[i][2] is not None:
            groups.append([j for j in groups[0] if items[j][2] == items[i][2]])
        past = [best(g[j], [s for _, s in heard[j]]) for j in before(i, order - 1)] if model == "ec+" else []
        if not past:
            return log(g[i][s]) + sum(log(sum(g[j].get(s, 0) for j in group) / len(group)) for group in groups)

        def joint(j):
            earlier = before(j, len(past))
            return len(earlier) == len(past) and f[j][s] * prod(f[h][p] for h, p in zip(earlier, past, strict=True))

        return log(f[i][s]) + sum(log(sum(map(joint, group))) for group in groups)

    def pi(k, s, given, g):
        own = [(g[i].get(s, 0), said) for i, who, said in answers if who == k]
        return sum(weight for weight, said in own if said == given) / sum(weight for weight, _ in own)

    e = f if start == "votes" else {i: chow_liu([s for _, s in row], labels) for i, row in heard.items()}
    for _ in range(iterations):
        e = {
            i: normalised({s: prior(i, s, e) + sum(log(pi(k, s, given, e)) for k, given in heard[i]) for s in f[i]})
            for i in heard
        }
    return e
