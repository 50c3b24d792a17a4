"""What plays next, in plain Python. It shares nothing with the SQL."""

import math
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta

from songrec_sql import Recommender
from tests.reference import Reference, Track
from tests.worlds import ARTISTS, World, write_csv

SETTINGS = {
    "session_gap": 30, "votes": 1, "decay": 1.5, "backward": 0.3, "smoothing": 2, "two_hops": 1,
    "damping": 0.1, "sharpness": 0.7, "lookback": 1.3,
}  # fmt: skip
START = datetime(2020, 1, 1)


class Log:
    """`plays` are (user, song, minute), in any order."""

    def __init__(self, plays, tracks=None):
        self.plays, self.tracks = plays, tracks or {}
        self.listens = Reference([(user, song, 1) for user, song, _ in plays], tracks)

    def load(self, folder):
        rows = [(user, song, START + timedelta(minutes=at)) for user, song, at in self.plays]
        log = write_csv(folder / "log.csv", "user_id song_id played_at", rows)
        metadata = World([], self.tracks).write(folder)[1]
        Recommender.from_files(log, metadata, folder / "music.duckdb").close()
        return folder / "music.duckdb"

    def sessions(self, gap):
        found, last = defaultdict(list), {}
        for user, song, at in sorted(self.plays, key=lambda play: play[2]):
            if at - last.get(user, -math.inf) > gap:
                found[user].append([])
            found[user][-1].append(song)
            last[user] = at
        return found

    def strongest(self, values):
        values = {song: value for song, value in values.items() if value > 0}
        return {song: values[song] for song in self.listens.ordered(values)[:100]}

    def chances(self, model):
        near = defaultdict(Counter)
        for user, sessions in self.sessions(model["session_gap"]).items():
            for songs in sessions:
                for at, song in enumerate(songs):
                    vote = min(1, model["votes"] / self.listens.plays[user][song])
                    after, before = songs[at + 1 :][:10], songs[:at][::-1][:10]
                    for side, share in ((after, 1), (before, model["backward"])):
                        for other in set(side):
                            distance = side.index(other) + 1
                            near[song][other] += vote * share / distance ** model["decay"]
        return {
            song: self.strongest(
                {s: v / (gains.total() + model["smoothing"]) for s, v in gains.items() if v}
            )
            for song, gains in near.items()
        }

    def followers(self, song, chances, model):
        routes = Counter(chances.get(song, {}))
        for middle, first in chances.get(song, {}).items():
            for other, second in chances.get(middle, {}).items():
                routes[other] += model["two_hops"] * first * second
        listeners = self.listens.listeners
        return self.strongest(
            {s: value / len(listeners[s]) ** model["damping"] for s, value in routes.items()}
        )

    def next(self, songs=None, n=10, user=None, **options):
        model = {name: options.pop(name, usual) for name, usual in SETTINGS.items()}
        played = songs or self.sessions(model["session_gap"])[user][-1]
        weights, scores, chances = Counter(), Counter(), self.chances(model)
        for back, song in enumerate(played[::-1][:20]):
            weights[song] += math.exp(-back / model["lookback"])
        for song, weight in weights.items():
            for other, strength in self.followers(song, chances, model).items():
                scores[other] += weight * strength ** model["sharpness"] / weights.total()
        listens = self.listens
        jaccard = {s: sum(listens.shares(weights, s, "plays").values()) for s in listens.songs}
        order = listens.ordered(scores) + [s for s in listens.ordered(jaccard) if s not in scores]
        rows = listens.top({s: -at for at, s in enumerate(order)}, set(played), n, **options)
        for row in rows:
            song = row["song_id"]
            source = "sequence" if song in scores else "jaccard" if jaccard[song] else "popular"
            row.update(user_id=user, score=float(scores[song]), source=source)
        return rows


def sittings(seed, users=14, songs=130):
    """Albums in order, shuffles and repeats, with silences near the gap and one long session."""
    rng, plays = random.Random(seed), []
    for user in range(users):
        at, song = 0, rng.randrange(songs)
        for _ in range(300 if user == 0 else rng.randint(1, 50)):
            song = rng.choice([song + 1, song + 1, song, 0, rng.randrange(songs)]) % songs
            at += 4 if user == 0 else rng.choice([3, 4, 4, 4, 5, 30, 31, 600])
            plays.append((f"u{user}", f"s{song:03}", at))
    plays += [("hermit", "solo", 1), ("hermit", "duet", 100), ("loner", "alone", 1)]
    rng.shuffle(plays)
    tracks = {
        f"s{song:03}": Track(f"Title {song // 2}", ARTISTS[song // 11], "Album", 1990 + song % 10)
        for song in range(songs)
        if song % 9
    }
    return Log(plays, tracks)


LOG = sittings(seed=1)
