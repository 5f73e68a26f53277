"""Seeded worlds that nobody chose: small mazes, and tables with loops, chance and rewards along the way."""

from random import Random

from worlds.catalogue import parse_world


def random_maze(random):
    cells = [[random.choice("....X") for _ in range(4)] for _ in range(3)]
    cells[0][0], cells[2][3] = "S", "G"
    return "\n".join([f"step_reward: {random.choice([0, -0.1, -1])}", *map("".join, cells)])


def random_table(random):
    names = "ABCDEF"[: random.randint(2, 6)]
    lines = ["state,action,next_state,probability,reward"]
    for index, name in enumerate(names):
        for action in ("wait", "push", "pull")[: random.randint(1, 3)]:
            chance = random.randint(2, 8) / 10
            onward, other = [*names, "end"][index + 1], random.choice(names[: index + 1])
            lines.append(f"{name},{action},{onward},{chance},{random.randint(-3, 3)}")
            lines.append(f"{name},{action},{other},{1 - chance:.1f},{random.randint(-3, 3)}")
    return "\n".join(lines)


def random_text(seed):
    return (random_table if seed % 2 else random_maze)(Random(seed))


def random_world(seed):
    return parse_world(random_text(seed))
