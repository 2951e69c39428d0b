"""Shuffles the items and the enemies of The Wind Waker, and writes the result as a mod.

    python examples/shuffle.py examples/game mod --seed 7

It shows the library, and is no randomizer: nothing makes sure that the game can still be won.
"""

import argparse
import random
from pathlib import Path

import dzx


def shuffle_items(game: dzx.Source, rng: random.Random) -> int:
    """Deal the items of all chests and placed pickups out again."""
    places = game.find("(chunk = TRES or name = item) and item_id != None")
    items = [place.item_id for place in places]
    rng.shuffle(items)
    for place, item in zip(places, items, strict=True):
        place.item_id = item
    return len(places)


def shuffle_enemies(game: dzx.Source, rng: random.Random) -> int:
    """Swap enemies within their room, whose particles and memory already suit them."""
    swapped = 0
    for room in game:
        enemies = room.find("category = Enemy and chunk ~ 'ACT*'")
        names = [enemy.name for enemy in enemies]
        rng.shuffle(names)
        for enemy, name in zip(enemies, names, strict=True):
            if name != enemy.name:
                dropped = enemy.replace(name, try_keep=["switch", "path"])
                swapped += 1
                for field, value in dropped.items():
                    print(f"{enemy!r} has no place for {field} {value}")
    return swapped


def main() -> None:
    """Read the command line, shuffle, and save."""
    parser = argparse.ArgumentParser(description="Shuffle items and enemies.")
    parser.add_argument("game", type=Path, help="a disc image, or a folder of stages")
    parser.add_argument("output", type=Path, help="a folder for the changed files, or NEW.iso")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng = random.Random(options.seed)
    try:
        game = dzx.open(options.game)
        items, enemies = shuffle_items(game, rng), shuffle_enemies(game, rng)
        game.save(options.output)
    except dzx.Error as error:
        raise SystemExit(f"error: {error}") from None
    print(f"shuffled {items} items and {enemies} enemies into {options.output}")


if __name__ == "__main__":
    main()
