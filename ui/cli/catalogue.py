"""The `list` command."""

from agents.registry import ALGORITHMS, FAMILIES, names_of
from ui.cli.arguments import SETTINGS
from worlds.catalogue import BUILT_IN


def list_all() -> None:
    print("Worlds")
    for group in dict.fromkeys(world.group for world in BUILT_IN.values()):
        print(f"  {group}")
        for name, world in BUILT_IN.items():
            if world.group == group:
                print(f"    {name:<24}{world.summary}")
    for family, heading in FAMILIES.items():
        print(f"\n{heading}")
        for name in names_of(family):
            algorithm = ALGORITHMS[name]
            print(f"  {name:<26}{algorithm.summary}")
            if algorithm.settings:
                print(" " * 28 + "  ".join(f"--{setting.name} {setting.default}" for setting in algorithm.settings))
    print("\nSettings")
    for name, setting in sorted(SETTINGS.items()):
        print(f"  --{name:<24}{setting.help}\n{' ' * 28}({setting.allowed})")
