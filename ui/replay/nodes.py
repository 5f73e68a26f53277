"""The page's elements, as data. Steps are much alike, so whatever they share is stored once."""

Node = int  # a place in the list of nodes
Entry = str | tuple[str | Node, ...]  # text; or a tag, the node of its attributes, and its children


class Nodes:
    """Makes elements and numbers them. Text is a node of its own kind, so it can never be read as markup."""

    def __init__(self) -> None:
        self._numbers: dict[Entry, Node] = {}

    @property
    def entries(self) -> list[Entry]:
        return list(self._numbers)

    def _number(self, entry: Entry) -> Node:
        return self._numbers.setdefault(entry, len(self._numbers))

    def element(self, tag: str, *children: Node | str, **attributes: object) -> Node:
        """In an attribute's name, _ stands for a hyphen, and is dropped from the end."""
        named = (
            text for name, value in attributes.items() for text in (name.rstrip("_").replace("_", "-"), str(value))
        )
        inside = [self._number(child) if isinstance(child, str) else child for child in children]
        return self._number((tag, self._number(tuple(named)), *inside))
