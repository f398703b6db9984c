"""A layout's boxes as arrays. Wrappers that hold the same blocks are one node, so their number changes nothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediacrawl_extractors.formats.html.dom.boxes import Layout

Array = NDArray[Any]


class Tree:
    """The first nodes are the blocks. Each other node comes after those that it holds, and the last is the root."""

    def __init__(self, layout: Layout) -> None:
        self.count = count = len(layout.blocks)
        ranges: dict[tuple[int, int], int] = {}
        nodes = [
            start
            if (end := box.end) - (start := box.start) == 1
            else ranges.setdefault((start, end), count + len(ranges))
            for box in layout.boxes
        ]
        ranges.setdefault((0, count), count + len(ranges))
        # For each box, its node and its name.
        self.box_nodes, self.names = np.array(nodes), [box.name for box in layout.boxes]
        self.size = count + len(ranges)
        self.parent = parent = np.full(self.size, self.size - 1)
        for (start, end), node in reversed(ranges.items()):
            parent[node] = parent[start]
            parent[start:end] = node
        edges, blocks = np.array(list(ranges)), np.arange(count)
        self.start, self.end = np.concatenate([blocks, edges[:, 0]]), np.concatenate([blocks + 1, edges[:, 1]])
        # For each block: its parent, its grandparent, and so on.
        above = [parent[:count]]
        for _ in range(3):
            above.append(parent[above[-1]])
        self.above = np.array(above)

    def totals(self, values: Array) -> Array:
        """For each node, the sum of its blocks' values. There may be several rows of them."""
        before = np.zeros((*values.shape[:-1], self.count + 1))
        np.cumsum(values, axis=-1, out=before[..., 1:])
        totals: Array = before.take(self.end, axis=-1) - before.take(self.start, axis=-1)
        return totals

    def along_path(self, values: Array) -> Array:
        """For each block, the sum of the values of the nodes from the root down to it."""
        changes = np.bincount(self.start, values, self.count + 1) - np.bincount(self.end, values, self.count + 1)
        return changes[:-1].cumsum()

    def least_on_path(self, values: Array) -> Array:
        """For each block, the least such value, in each row."""
        above = self.parent
        for _ in range(5):
            values, above = np.minimum(values, values.take(above, axis=-1)), above[above]
        return values[..., : self.count]

    def nearest(self, marks: Array) -> Array:
        """For each column of the nodes' marks and each block: the lowest node on its path that has one, else `size`."""
        nodes = np.where(marks, np.arange(self.size, dtype=np.int32)[:, None], np.int32(self.size))
        above = self.parent
        while True:
            np.minimum(nodes, nodes.take(above, axis=0), out=nodes)
            if above.min() == self.size - 1:
                return np.ascontiguousarray(nodes[: self.count].T)
            above = above[above]

    def outermost(self, is_allowed: Array) -> Array:
        """For each block, the highest node that it reaches by climbing through allowed nodes."""
        reached = np.where(is_allowed[self.parent], self.parent, np.arange(self.size))
        for _ in range(5):
            reached = reached[reached]
        return reached[: self.count]
