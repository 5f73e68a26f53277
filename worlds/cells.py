"""What a grid is made of: its cells, its moves and its rules."""

from dataclasses import dataclass, field

FLOOR, WALL, START, GOAL, TRAP, HOLE, CLIFF, JUMP = ".#SGXHCJ"
KIND_NAMES = {
    FLOOR: "floor", WALL: "wall", START: "start", GOAL: "goal", TRAP: "trap", HOLE: "hole", CLIFF: "cliff",
    JUMP: "jump",
}  # fmt: skip
ENDINGS = (GOAL, TRAP, HOLE)


@dataclass(frozen=True)
class Special:
    """A cell with a reward of its own, or a jump. A map gives it with a `cell` line."""

    kind: str
    reward: float
    target: tuple[int, int] | None = None  # where a jump leads
    symbol: str = field(default="", compare=False)  # what its map calls it


Cell = str | float | Special  # a kind with its usual reward; the reward of a cell that ends the episode; or the above
Rows = tuple[tuple[Cell, ...], ...]


def kind_of(cell: Cell) -> str:
    if isinstance(cell, Special):
        return cell.kind
    if isinstance(cell, str):
        return cell
    return GOAL if cell > 0 else TRAP if cell < 0 else HOLE


@dataclass(frozen=True)
class Direction:
    name: str
    arrow: str
    down: int
    right: int
    sideways: tuple[int, ...] = ()  # the two directions, among COMPASS, in which a slip sends it


COMPASS = (
    Direction("up", "↑", -1, 0, (3, 2)),
    Direction("down", "↓", 1, 0, (2, 3)),
    Direction("right", "→", 0, 1, (0, 1)),
    Direction("left", "←", 0, -1, (1, 0)),
    Direction("up-right", "↗", -1, 1, (5, 6)),
    Direction("up-left", "↖", -1, -1, (7, 4)),
    Direction("down-right", "↘", 1, 1, (4, 7)),
    Direction("down-left", "↙", 1, -1, (6, 5)),
)
STAY, EXIT = Direction("stay", "stay", 0, 0), Direction("exit", "exit", 0, 0)


@dataclass(frozen=True)
class Rules:
    """A map's settings, under their names in its file."""

    step_reward: float = 0.0
    goal_reward: float = 1.0
    trap_reward: float = -1.0
    cliff_reward: float = -100.0
    slip: float = 0.0
    wind: tuple[int, ...] = ()
    bump_reward: float | None = None  # None for the step reward
    gamma: float | None = None
    moves: int = 4
    stay: bool = False
    endless: bool = False
    exit_action: bool = False

    @property
    def directions(self) -> tuple[Direction, ...]:
        extras = [direction for direction, wanted in ((STAY, self.stay), (EXIT, self.exit_action)) if wanted]
        return (*COMPASS[: self.moves], *extras)

    def reward_of(self, cell: Cell) -> float:
        """What the cell itself pays: on arrival, on its exit, or on its jump."""
        if isinstance(cell, Special):
            return cell.reward
        if not isinstance(cell, str):
            return cell
        usual = {GOAL: self.goal_reward, TRAP: self.trap_reward, HOLE: 0.0, CLIFF: self.cliff_reward}
        return usual.get(cell, self.step_reward)
