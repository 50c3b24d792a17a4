"""Makes a store of invented data in a folder, and shows what it can do."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

from songrec_sql.demo import generator, sittings
from songrec_sql.errors import InputError, StoreError
from songrec_sql.output import terminal_text
from songrec_sql.recommender import Recommender

LARGEST_TIMED_SCALE = 0.01


def make_store(
    folder: Path, scale: float | None, seed: int, resources: dict[str, Any]
) -> tuple[Path, str]:
    """The store, which an earlier demo may have made, and a user to show."""
    marker = folder / "SYNTHETIC.txt"
    names = ("triplets.txt", "timed_plays.csv", "track_metadata.db", "music.duckdb")
    triplets, timed, metadata, store = (folder / name for name in names)
    recipe = f"Invented by songrec demo, with scale {scale or 'small'} and seed {seed}.\n"
    is_ours = marker.is_file() and marker.read_text() == recipe
    if not is_ours and any(path.exists() for path in (triplets, timed, metadata, store, marker)):
        raise InputError(f"{folder} holds files that this demo did not make. Choose another --dir.")
    size = generator.Size.scaled(scale) if scale else generator.DEMO_SIZE
    catalogue = generator.Catalogue(size, seed)
    if not store.exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            marker.write_text(recipe)
        except OSError as error:
            raise InputError(f"Cannot write in {folder}: {error.strerror}. Use --dir.") from error
        generator.write_triplets(catalogue, triplets)
        generator.write_metadata(catalogue, metadata)
        is_timed = (scale or 0) <= LARGEST_TIMED_SCALE
        if is_timed:
            sittings.write_timed_plays(generator.Catalogue(size, seed), seed, timed)
        Recommender.from_files(
            timed if is_timed else triplets, metadata, store, **resources
        ).close()
    return store, catalogue.user_id(generator.DEMO_USER)


def show(store: Path, user: str, resources: dict[str, Any]) -> None:
    with Recommender.open(store, **resources) as recommender:
        printer = recommender.writing_to(None)
        print(
            "Every artist, song and listener here is invented.\n\nOne user plays these most:",
            flush=True,
        )
        printer.history(user, 5)
        print("\nSo we recommend:", flush=True)
        printer.recommend(user, 5)
        best = recommender.recommend(user, 1).iloc[0]
        name = f"{best['artist']} - {best['title']}"
        song = shlex.quote(name)
        print(terminal_text(f"\nWhat to play after {name}:"), flush=True)
        try:
            printer.next([best["song_id"]], 5)
            try_next = f"  songrec next --user {user} --why\n"
        except StoreError:
            try_next = ""
            print(
                "This store has no times, so it cannot say. For a demo with times, choose a new "
                f"--dir, and no --scale above {LARGEST_TIMED_SCALE}."
            )
    print(
        terminal_text(
            f"\nTry next:\n  export SONGREC_DB={shlex.quote(str(store))}\n"
            f"  songrec recommend --user {user} --why\n{try_next}"
            f"  songrec similar --song {song}\n"
            f"  songrec search {best['artist'].lower()}\n  songrec shell"
        )
    )
