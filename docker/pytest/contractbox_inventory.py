"""Records what was selected, and what belongs to the suite but was deselected."""

from __future__ import annotations

import sys
from collections import Counter

import pytest
from contractbox_compat import Wrapper, root_of
from contractbox_log import EventLog, locate
from contractbox_selection import Selection


class Names:
    """A node id can repeat, and xdist's loadgroup changes it. These names are unique and stay."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    @pytest.hookimpl(tryfirst=True)
    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.name(item)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            self.name(item)

    def name(self, item: pytest.Item) -> str:
        if not hasattr(item, "contractbox_id"):
            self.counts[item.nodeid] += 1
            count = self.counts[item.nodeid]
            item.contractbox_id = item.nodeid if count == 1 else f"{item.nodeid} #{count}"
        return item.contractbox_id


class Inventory:
    def __init__(self, config: pytest.Config, log: EventLog, names: Names, selection: Selection) -> None:
        self.config = config
        self.log = log
        self.names = names
        self.selection = selection
        self.collected: dict[pytest.Item, None] = {}
        self.complete = False

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.collected[item] = None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self) -> None:
        self.complete = True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Wrapper:
        # pytest calls this even after a collection that was cut short.
        if self.complete:
            # Before the other hooks: one may raise, and xdist's lets the workers start.
            self.record_selection(session)
        yield

    def record_selection(self, session: pytest.Session) -> None:
        selected = dict.fromkeys(session.items)
        for item in selected:
            contracts = {str(name): None for mark in item.iter_markers("contract") for name in mark.args}
            self.log.write("case", id=self.names.name(item), contracts=list(contracts))
        for item in self.collected:
            if item not in selected and self.selection.requires(item):
                self.log.write("deselected", id=self.names.name(item), **locate(item))
        self.log.write(
            "collected",
            count=len(selected),
            root=str(root_of(self.config)),
            optimized=sys.flags.optimize > 0,
            **self.selection.describe(),
        )
