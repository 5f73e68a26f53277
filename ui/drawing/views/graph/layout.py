"""Where a whole world's states and actions go, in units of about one arrow's length."""

from collections import Counter
from random import Random
from typing import NamedTuple

import numpy as np

from ui.drawing.views.graph.diagram import Diagram

ATTEMPTS = 10
CLOSEST_STATES = 0.85
LEAF_GAP = 0.55
MANY_LANES, LONG_ROAD = 4, 2.6  # so many parallel actions are drawn as a list, between states this far apart
CHANCY_ROAD = 1.5  # an action with several outcomes needs room for their chances
MANY_STATES = 13  # so many are spread evenly over the picture
# Around the place where a dot would like to be, from near to far.
NUDGES = np.append(0, np.outer([0.1, 0.2, 0.32, 0.46], np.exp(2j * np.pi * (np.arange(12) + 9) / 12)))
LOOP_PLACES = 0.5 * np.exp(2j * np.pi * (np.arange(16) + 12) / 16)


class Layout(NamedTuple):
    nodes: np.ndarray
    dots: np.ndarray  # of each action. In a reward process it is not drawn, but a loop turns there.
    corner: complex  # the top left of all that must be on show
    extent: complex
    listed: dict[int, complex]  # each action that is one of many in parallel, and the way in which they run
    is_whole: bool = True  # whether it shows all of a world, so that a note can speak of every arrow

    @classmethod
    def around(cls, nodes: np.ndarray, dots: np.ndarray, listed: dict[int, complex]) -> "Layout":
        points = np.append(nodes, dots)
        corner = complex(points.real.min(), points.imag.min())
        return cls(nodes, dots, corner, complex(points.real.max(), points.imag.max()) - corner, listed)


def lay_out(diagram: Diagram) -> Layout:
    linked = _links(diagram)
    fans = Counter(arrow.action for arrow in diagram.arrows)
    roads = {arrow.action: diagram.ends(arrow) for arrow in diagram.arrows if fans[arrow.action] == 1}
    lanes = Counter(road for road in roads.values() if linked[road])
    listed = frozenset(action for action, road in roads.items() if lanes[road] >= MANY_LANES)
    lengths = np.where(linked, 1, np.inf)
    for arrow in diagram.arrows:
        here, there = diagram.ends(arrow)
        if diagram.has_dots and fans[arrow.action] > 1 and here != there:
            lengths[here, there] = lengths[there, here] = CHANCY_ROAD
    for here, there in (roads[action] for action in listed):
        lengths[here, there] = lengths[there, here] = LONG_ROAD
    nodes = _states(linked, lengths, diagram.world.starts[0])
    if not nodes.imag.any() and _is_back_to_front(diagram, nodes):
        nodes = -nodes
    ways = {action: complex(nodes[roads[action][1]] - nodes[roads[action][0]]) for action in listed}
    return Layout.around(nodes, _dots(diagram, nodes, linked, listed), ways)


def with_dots(diagram: Diagram, nodes: np.ndarray) -> Layout:
    """For states that have their places."""
    return Layout.around(nodes, _dots(diagram, nodes, _links(diagram), frozenset()), {})


def _links(diagram: Diagram) -> np.ndarray:
    linked = np.zeros((len(diagram.states),) * 2, bool)
    for here, there in map(diagram.ends, diagram.arrows):
        linked[here, there] = linked[there, here] = here != there
    return linked


def _is_back_to_front(diagram: Diagram, row: np.ndarray) -> bool:
    """Whether actions called left lead to the right, and the other way round."""
    agreement = 0.0
    for arrow in diagram.arrows:
        here, there = diagram.ends(arrow)
        name = diagram.world.actions[diagram.actions[arrow.action].a].lower()
        agreement += {"left": -1, "right": 1}.get(name, 0) * (row[there] - row[here]).real
    return agreement < 0


def _states(linked: np.ndarray, lengths: np.ndarray, start: int) -> np.ndarray:
    count, hops = len(linked), lengths.copy()
    np.fill_diagonal(hops, 0)
    for via in range(count):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    connected = np.isfinite(hops)
    if connected.all() and linked.sum() == 2 * (count - 1):
        neighbours = linked.sum(axis=1)
        return _tree(lengths, start) if neighbours.max() > 2 else _row(hops, neighbours, start)
    hops[~connected] = hops[connected].max() + 1
    attempts = _spread(hops)
    if count >= MANY_STATES and linked.sum(axis=1).max() > 2:
        attempts = np.array([_evened(nodes) for nodes in attempts])
    nodes = min(attempts, key=lambda nodes: _untidiness(nodes, linked, hops))
    return _upright(nodes, linked, start)


def _row(hops: np.ndarray, neighbours: np.ndarray, start: int) -> np.ndarray:
    """It runs from the start if that is at one end, and otherwise in the world's order."""
    first = start if neighbours[start] < 2 else int(neighbours.argmin())
    row = hops[first]
    if first != start and row[0] > row[1]:
        row = row.max() - row
    return row.astype(complex)


def _tree(lengths: np.ndarray, root: int) -> np.ndarray:
    """From left to right, with each state level with the middle of its children."""
    nodes, leaves = np.zeros(len(lengths), complex), iter(range(len(lengths)))

    def place(node: int, parent: int, depth: float) -> float:
        children = [child for child in np.flatnonzero(np.isfinite(lengths[node])).tolist() if child != parent]
        below = [place(child, node, depth + lengths[node, child]) for child in children]
        y = (below[0] + below[-1]) / 2 if below else LEAF_GAP * next(leaves)
        nodes[node] = complex(1.2 * depth, y)
        return y

    place(root, root, 0)
    return nodes


def _spread(hops: np.ndarray) -> np.ndarray:
    """[attempt, node] → places whose distances are close to the numbers of hops, by stress majorization."""
    count, random = len(hops), Random(0).random
    nodes = np.array([[complex(random(), random()) for _ in range(count)] for _ in range(ATTEMPTS)])
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(80):
        apart = nodes[:, :, None] - nodes[:, None]
        nodes = (apart * (weights * hops / (abs(apart) + 1e-9))).sum(axis=2) @ inverse
    for _ in range(20):
        apart = nodes[:, :, None] - nodes[:, None]
        distance = abs(apart) + 1e-9
        nodes = nodes + 0.4 * (apart * (np.maximum(0, CLOSEST_STATES - distance) / distance)).sum(axis=2)
    return nodes.round(6)


def _evened(nodes: np.ndarray) -> np.ndarray:
    """Laid lengthwise in a rectangle, in which each then moves to the middle of what is nearest to it (Lloyd)."""
    count, nodes = len(nodes), nodes - nodes.mean()
    nodes = nodes * np.exp(-0.5j * np.angle((nodes**2).sum()))
    width, height = 1.1 * (count * 1.4) ** 0.5, 1.1 * (count / 1.4) ** 0.5
    across, down = ((part - part.min()) / (np.ptp(part) + 1e-9) for part in (nodes.real, nodes.imag))
    nodes = width * across + 1j * height * down
    ground = (np.linspace(0, width, 24)[:, None] + 1j * np.linspace(0, height, 17)).ravel()
    for _ in range(12):
        nearest = abs(ground[:, None] - nodes).argmin(axis=1)
        sums = np.bincount(nearest, ground.real, count) + 1j * np.bincount(nearest, ground.imag, count)
        nodes = (sums + nodes) / (np.bincount(nearest, minlength=count) + 1)
    return nodes


def _untidiness(nodes: np.ndarray, linked: np.ndarray, hops: np.ndarray) -> float:
    tails, heads = (nodes[ends] for ends in np.nonzero(np.triu(linked)))
    distance = _from_segments(nodes[:, None], tails, heads)
    grazed = ((distance < 0.25) & (nodes[:, None] != tails) & (nodes[:, None] != heads)).sum()
    stress = (((abs(nodes[:, None] - nodes) - hops) / np.maximum(hops, 1)) ** 2).sum()
    return round(float(_cross(tails[:, None], heads[:, None], tails, heads).sum() + 3 * grazed + stress), 3)


def _upright(nodes: np.ndarray, linked: np.ndarray, start: int) -> np.ndarray:
    """Turned to suit a wide screen, with many arrows level, and with the start toward the top left."""
    tails, heads = np.nonzero(np.triu(linked))
    ways = np.append(nodes[heads] - nodes[tails], 1)
    ways /= abs(ways)

    def merit(way: complex) -> float:
        turned = nodes / way
        room = max((np.ptp(turned.real) + 1) / 1.4, np.ptp(turned.imag) + 1)
        return round(float((1 + 0.2 * (((ways / way) ** 4).real > 0.95).mean()) / room), 3)

    nodes = (nodes - nodes.mean()) / max([1, *ways, *ways * 1j], key=merit)
    if nodes[start].real > 0:
        nodes = -nodes
    return nodes.conjugate() if nodes[start].imag > 0 else nodes


def _dots(diagram: Diagram, nodes: np.ndarray, linked: np.ndarray, listed: frozenset[int]) -> np.ndarray:
    """Each dot in turn takes the clearest place near the one that it would like."""
    owners = np.array([action.node for action in diagram.actions])
    targets: list[list[int]] = [[] for _ in owners]
    for arrow in diagram.arrows:
        if arrow.node != owners[arrow.action]:
            targets[arrow.action].append(arrow.node)
    loops = {arrow.action for arrow in diagram.arrows if arrow.node == owners[arrow.action]}
    if not diagram.has_dots:
        return _turning_points(nodes, owners, loops, linked)
    wishes = _wishes(nodes, owners.tolist(), targets, loops)
    dots = wishes.copy()
    dot_of, node_of = np.array([(i, node) for i, owner in enumerate(owners) for node in (owner, *targets[i])]).T
    for i in [i for i in range(len(dots)) if i not in listed] * 2:
        home, own = nodes[owners[i]], [owners[i], *targets[i]]
        places = (wishes[i] + NUDGES if targets[i] else home + LOOP_PLACES)[:, None]
        others, tails, heads = np.delete(dots, i), dots[dot_of[dot_of != i]], nodes[node_of[dot_of != i]]
        near = _from_segments(wishes[i], tails, heads) < 1
        tails, heads = tails[near], heads[near]
        cost = 2 * abs(places[:, 0] - wishes[i]) if targets[i] else _crowding(places, np.append(nodes, others))
        if not targets[i] and np.ptp(nodes.imag) > 0.5:  # a loop should not make the picture larger
            cost += 2 * _beyond(places[:, 0], nodes)
        cost += 12 * _within(0.4, abs(places - nodes)) + 10 * _within(0.23, abs(places - others))
        cost += 3 * _within(0.3 if i in loops and targets[i] else 0.09, _from_segments(places, tails, heads))
        for node in own:
            cost += 3 * _within(0.24, _from_segments(np.delete(nodes, node), places, nodes[node]))
            cost += 3 * _within(0.09, _from_segments(others, places, nodes[node]))
            cost += 0.3 * _cross(places, nodes[node], tails, heads).sum(axis=1)
        dots[i] = places[cost.round(4).argmin(), 0]
    return dots


def _wishes(nodes: np.ndarray, owners: list[int], targets: list[list[int]], loops: set[int]) -> np.ndarray:
    """On the way to the outcomes. Actions that join the same states get lanes, side by side."""
    wishes, roads = nodes[owners], dict[frozenset[int], list[int]]()
    for i, owner in enumerate(owners):
        if targets[i]:
            roads.setdefault(frozenset((owner, *targets[i])), []).append(i)
    for lanes in roads.values():
        # An action that may lead back needs an outer lane, with room for that arrow.
        returning = [i for i in lanes if i in loops]
        lanes = [*returning[::2], *(i for i in lanes if i not in loops), *returning[1::2]]
        gap = 0.26 if len(lanes) > 2 else 0.5 if returning else 0.4
        first = owners[lanes[0]]
        way = nodes[targets[lanes[0]]].mean() - nodes[first]
        sideways = 1j * way / abs(way) if abs(way) > 0.1 else 1j
        sideways *= 1 if sideways.imag > -0.01 else -1
        for lane, i in enumerate(lanes):
            ahead = nodes[targets[i]].mean() - wishes[i]
            share = 0.5 if len(lanes) > 2 else min(0.45, 0.7 / (abs(ahead) + 1e-9))
            wishes[i] += ahead * share + sideways * gap * (lane - (len(lanes) - 1) / 2)
    return wishes


def _turning_points(nodes: np.ndarray, owners: np.ndarray, loops: set[int], linked: np.ndarray) -> np.ndarray:
    tails, heads = np.nonzero(linked)
    busy, dots = np.append(nodes, (2 * nodes[tails] + nodes[heads]) / 3), nodes[owners]
    for i in sorted(loops):
        places = dots[i] + 0.8 * LOOP_PLACES
        dots[i] = places[_crowding(places[:, None], busy).round(4).argmin()]
        busy = np.append(busy, dots[i])
    return dots


def _crowding(places: np.ndarray, points: np.ndarray) -> np.ndarray:
    """With a liking for places straight above or below, which leave a row its width."""
    sideways = abs(places[:, 0].real - places.real.mean())
    return _within(0.75, abs(places - points)) + 0.5 * sideways


def _beyond(places: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """How far each place lies outside the rectangle around the nodes."""
    x, y = nodes.real, nodes.imag
    return abs(places - places.real.clip(x.min(), x.max()) - 1j * places.imag.clip(y.min(), y.max()))


def _within(reach: float, distances: np.ndarray) -> np.ndarray:
    return np.maximum(0, 1 - distances / reach).sum(axis=1)


def _from_segments(points: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    way, offset = heads - tails, points - tails
    along = (offset * way.conjugate()).real / (abs(way) ** 2 + 1e-12)
    return abs(offset - np.minimum(1, np.maximum(0, along)) * way)


def _cross(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Whether the segment from a to b crosses that from c to d. To share an end is not to cross."""
    first, second = (b - a).conjugate(), (d - c).conjugate()
    splits_second = (first * (c - a)).imag * (first * (d - a)).imag < -1e-9
    return splits_second & ((second * (a - c)).imag * (second * (b - c)).imag < -1e-9)
