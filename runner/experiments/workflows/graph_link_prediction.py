"""This family tells a network's hidden edges from pairs that have none."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import networkx
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from runner.base.files import read_text
from runner.base.problems import refuse
from runner.experiments.workflows.base import SEED, Array, Family, Source
from runner.experiments.workflows.tables import AS_PUBLISHED

Pair = tuple[int, int]


class Labelled(NamedTuple):
    pairs: list[Pair]
    is_edge: list[bool]


class Network(NamedTuple):
    nodes: int
    visible: list[Pair]
    train: Labelled
    test: Labelled


def pipeline(
    data: Network, shared: bool, jaccard: bool, adamic: bool, resource: bool, degrees: bool, scale: bool
) -> float:
    import networkx as nx

    graph = nx.empty_graph(data.nodes)
    graph.add_edges_from(data.visible)

    def features(pairs: list[Pair]) -> Array:
        columns = []
        if shared:
            columns.append([len(nx.common_neighbors(graph, u, v)) for u, v in pairs])
        if jaccard:
            columns.append([value for _, _, value in nx.jaccard_coefficient(graph, pairs)])
        if adamic:
            columns.append([value for _, _, value in nx.adamic_adar_index(graph, pairs)])
        if resource:
            columns.append([value for _, _, value in nx.resource_allocation_index(graph, pairs)])
        if degrees:
            columns.append([value for _, _, value in nx.preferential_attachment(graph, pairs)])
        return np.column_stack(columns or [[0] * len(pairs)]).astype(float)

    train, test = features(data.train.pairs), features(data.test.pairs)
    if scale:
        scaler = StandardScaler().fit(train)
        train, test = scaler.transform(train), scaler.transform(test)
    model = LogisticRegression(max_iter=2000).fit(train, data.train.is_edge)
    return float(roc_auc_score(data.test.is_edge, model.predict_proba(test)[:, 1]))


def _describe(data: Network) -> dict[str, Any]:
    return {
        "nodes": data.nodes,
        "observed_edges": len(data.visible),
        "calibration_pairs": len(data.train.pairs),
        "test_pairs": len(data.test.pairs),
    }


def _hide_edges(name: str, nodes: Sequence[Any], links: Iterable[Sequence[Any]]) -> Network:
    """Shows 60% of the edges. Half of the rest train and half test, each with as many non-edges."""
    linked = {frozenset(map(nodes.index, link)) for link in links}
    pairs = list(combinations(range(len(nodes)), 2))
    random = np.random.default_rng(SEED + int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]))

    def shuffled(is_edge: bool) -> list[Pair]:
        chosen = [pair for pair in pairs if (frozenset(pair) in linked) == is_edge]
        return [chosen[index] for index in random.permutation(len(chosen))]

    edges, others = shuffled(True), shuffled(False)
    shown, trained = len(edges) * 3 // 5, len(edges) * 4 // 5

    def labelled(start: int, end: int) -> Labelled:
        is_edge = [True] * (end - start) + [False] * (end - start)
        return Labelled(edges[start:end] + others[start - shown : end - shown], is_edge)

    return Network(len(nodes), edges[:shown], labelled(shown, trained), labelled(trained, len(edges)))


def _karate() -> Network:
    graph = networkx.karate_club_graph()
    return _hide_edges("graph_karate", sorted(graph), graph.edges)


def _lesmis(order: Path) -> Network:
    """The split depends on how the nodes are numbered, which networkx's copy does not keep."""
    graph, names = networkx.les_miserables_graph(), read_text(order).split()
    if sorted(names) != sorted(graph):
        remedy = "List the labels of lesmis.gml in its order, with spaces or line breaks between them."
        raise refuse(order, f"does not name each of the {len(graph)} characters once", remedy)
    return _hide_edges("graph_lesmis", names, graph.edges)


def _dolphins(path: Path) -> Network:
    lines = read_text(path).replace(";", ",").replace("\t", ",").replace('"', "").splitlines()
    rows = ([cell.strip().lower() for cell in line.split(",") if cell.strip()] for line in lines)
    links = [row for row in rows if len(row) == 2 and row != ["from", "to"]]
    names = sorted({name for link in links for name in link})
    if (len(names), len(links)) != (62, 159):
        cause = f"has {len(links):,} pairs of {len(names):,} names, not 159 of 62"
        raise refuse(path, cause, AS_PUBLISHED)
    return _hide_edges("graph_dolphins", names, links)


FAMILY = Family(
    "graph_link_prediction",
    pipeline,
    options={
        "shared": "use the number of shared neighbours as a feature",
        "jaccard": "use the Jaccard coefficient",
        "adamic": "use the Adamic-Adar index",
        "resource": "use the resource allocation index",
        "degrees": "use the product of the two degrees",
        "scale": "standardise the features",
    },
    # Scaling a lone feature leaves the order of the pairs as it was.
    inactive={"F": [" ".join(f"{option}=0" for option in off) for off in combinations("ABCDE", 4)]},
    utility="area under the ROC curve on the test pairs, half of which are hidden edges",
    describe=_describe,
    sources=[
        Source(
            "graph_dolphins",
            "Dolphins of Doubtful Sound",
            "Lusseau and others",
            "free for scientific use",
            _dolphins,
            suites=(4, 6),
            files=("dolphins.csv",),
        ),
        Source(
            "graph_lesmis",
            "Characters who meet in Les Misérables",
            "Knuth",
            "free for scientific use",
            _lesmis,
            suites=(6,),
            files=("lesmis_order.txt",),
        ),
        Source(
            "graph_karate",
            "Members of a karate club",
            "Zachary",
            "BSD 3-Clause, as part of networkx",
            _karate,
            suites=(4, 6),
        ),
    ],
)
