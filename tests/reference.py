"""The definition in Python sets and fractions. It shares nothing with the SQL.

Its methods take the module's arguments, and return the expected rows as dictionaries.
"""

import math
from collections import Counter, defaultdict, namedtuple
from datetime import datetime, timedelta
from fractions import Fraction

Track = namedtuple("Track", "title artist release year", defaults=(None,) * 4)
MODEL_OPTIONS = ("measure", "shrink", "alpha", "beta", "power", "artist_boost")
WEIGHTINGS = {"none": lambda _: 1, "plays": lambda c: c, "log": lambda c: 1 + math.log(c)}


def comparable(value):
    """A fraction is exact. Floats that differ only by rounding error must still tie."""
    return value if isinstance(value, Fraction) else float(f"{value:.11e}")


def faded(times, latest, half_life=None, since=None):
    """What each of these last plays counts for. Those before `since` are left out."""
    days = (
        half_life
        and float(half_life[:-1]) * {"h": 1 / 24, "d": 1, "w": 7, "y": 365.25}[half_life[-1]]
    )
    return {
        key: 2 ** -min((latest - time) / timedelta(days), 500) if half_life else 1
        for key, time in times.items()
        if not since or time >= datetime.fromisoformat(since)
    }


class Reference:
    def __init__(self, rows, tracks=None, k=None):
        """`rows` are (user, song, count), perhaps with a time. `k` is the depth of the index."""
        self.plays, self.listeners = defaultdict(Counter), defaultdict(set)
        self.last_played = defaultdict(dict)
        for user, song, count, *times in rows:
            if count:
                for time in filter(None, times):
                    self.last_played[user][song] = max(time, self.last_played[user].get(song, time))
                self.plays[user][song] += count
                self.listeners[song].add(user)
        self.plays, self.listeners = dict(self.plays), dict(self.listeners)
        self.tracks = {song: (tracks or {}).get(song, Track()) for song in self.listeners}
        self.new = {s: track for s, track in (tracks or {}).items() if s not in self.listeners}
        self.users, self.songs, self.k = sorted(self.plays), sorted(self.listeners), k
        self._similarities = {}

    def track(self, song):
        return self.new.get(song) or self.tracks[song]

    def count(self, song):
        return len(self.listeners.get(song, ()))

    def shared(self, heard, song):
        return self.listeners[heard] & self.listeners.get(song, set())

    def similarity(self, heard, song, measure="jaccard", shrink=0, alpha=None, beta=None, power=1):
        ours, theirs, both = self.listeners[heard], self.listeners[song], self.shared(heard, song)
        overlap = len(both)
        if measure == "jaccard":
            return Fraction(overlap, len(ours | theirs) + shrink) ** power
        if measure == "cosine":
            size = math.sqrt(len(ours) * len(theirs))
        elif measure == "asymmetric":
            alpha = 0.15 if alpha is None else alpha
            size = len(theirs) ** alpha * len(ours) ** (1 - alpha)
        elif measure == "tversky":
            alpha, beta = (0.5 if value is None else value for value in (alpha, beta))
            size = overlap + alpha * len(theirs - ours) + beta * len(ours - theirs)
        elif measure == "rp3beta":
            alpha, beta = 1 if alpha is None else alpha, 0.5 if beta is None else beta
            overlap = math.fsum((1 / len(self.plays[user])) ** alpha for user in both)
            size = len(ours) ** alpha * len(theirs) ** beta
        return (overlap / (size + shrink)) ** power

    def similarities(self, heard, artist_boost=0, stand_ins=(), **model):
        values, artist = self.measured(heard, **model), self.tracks[heard].artist
        if heard in stand_ins:
            values = {song: value for song, value in values.items() if song != heard}
        if artist and artist_boost:
            values = dict(values)
            theirs = {
                s: len(self.listeners[s]) for s in self.songs if self.tracks[s].artist == artist
            }
            new = {song: 0.5 for song, track in self.new.items() if track.artist == artist}
            for song, listeners in (theirs | new).items():
                boost = artist_boost * math.sqrt(listeners / sum(theirs.values()))
                values[song] = values.get(song, 0) + boost
        return values

    def measured(self, heard, indexed=False, **model):
        """The song's non-zero similarities, its own among them, or those that an index keeps."""
        key = (heard, indexed, *model.items())
        if key not in self._similarities:
            near = [song for song in self.songs if self.shared(heard, song)]
            values = {song: self.similarity(heard, song, **model) for song in near}
            if indexed:
                others = [song for song in self.ordered(values) if song != heard]
                values = {song: values[song] for song in [heard, *others[: self.k]]}
            self._similarities[key] = values
        return self._similarities[key]

    def ordered(self, scores):
        return sorted(scores, key=lambda s: (-comparable(scores[s]), -self.count(s), s))

    def recency(self, user, options):
        """Takes the options of recent taste, and gives a factor for each seed, or None."""
        given, times = take_recency(options), self.last_played[user]
        return faded(times, max(times.values(), default=None), **given) if given else None

    def shares(self, history, song, weighting="none", recency=None, **model):
        weights = {heard: WEIGHTINGS[weighting](count) for heard, count in history.items()}
        if recency is not None:
            weights = {heard: weights[heard] * factor for heard, factor in recency.items()}
        total = sum(weights.values())
        return {
            heard: weight * self.similarities(heard, **model)[song] / total
            for heard, weight in weights.items()
            if song in self.similarities(heard, **model)
        }

    def top(
        self, scores, history, n, artists=None, exclude_artists=(), min_year=None, max_year=None,
        min_listeners=0, only_songs=None, exclude_songs=(), include_heard=False, new_artists=False,
        hide_duplicates=False, max_per_artist=math.inf, stand_ins=(),
    ):  # fmt: skip
        """Walks down the whole order, and takes the first n songs that qualify."""
        known = [self.track(song) for song in history if self.track(song).artist]
        known_artists = {t.artist for t in known} | {self.tracks[s].artist for s in stand_ins}
        recordings = {t[:2] for t in known}
        taken, per_artist = [], Counter()
        for song in self.ordered(scores):
            title, artist, _, year = self.track(song)
            if not (
                (song in history and not include_heard)
                or (artists is not None and artist not in artists)
                or artist in exclude_artists
                or (min_year and not (year and year >= min_year))
                or (max_year and not (year and year <= max_year))
                or self.count(song) < min_listeners
                or (only_songs is not None and song not in only_songs)
                or song in exclude_songs
                or (new_artists and artist in known_artists)
                or (hide_duplicates and song not in history and (title, artist) in recordings)
                or (artist and per_artist[artist] >= max_per_artist)
            ):
                per_artist[artist] += 1
                taken.append({"rank": len(taken) + 1, **self.named(song)})
        return taken[:n]

    def named(self, song):
        track = self.track(song)
        return {"song_id": song, "title": track.title, "artist": track.artist}

    def described(self, song):
        return {"song_id": song, **self.track(song)._asdict(), **self.counted(song)}

    def counted(self, song):
        return {"listeners": self.count(song)}

    def spread(self, seeds, weighting="none", **_):
        """The weight of each song, once each seed that is no heard song has become its artist's."""
        weights, artists = Counter(), defaultdict(list)
        for seed, count in seeds:
            weight = WEIGHTINGS[weighting](count)
            if seed in self.listeners:
                weights[seed] = weight
            else:
                artists[self.new[seed].artist if seed in self.new else seed[7:]].append(weight)
        total = sum(math.hypot(*own) for own in artists.values())
        for artist, own in artists.items():
            most = min(10, max(1, round(200 * math.hypot(*own) / total)))
            top = self.ordered({s: 0 for s in self.songs if self.tracks[s].artist == artist})[:most]
            for song in top:
                weights[song] += math.hypot(*own) * self.count(song) / sum(map(self.count, top))
        return weights

    def recommend_from(self, songs, n=10, **options):
        seeds = list(songs.items()) if isinstance(songs, dict) else [(song, 1) for song in songs]
        history = {seed: count for seed, count in seeds if not seed.startswith("artist:")}
        model, weights = take_model(options), history
        if any(seed not in self.listeners for seed, _ in seeds):
            weights = self.spread(seeds, **model)
            options["stand_ins"] = weights.keys() - history.keys()
            model |= {"weighting": "plays", "stand_ins": options["stand_ins"]}
        shares = {song: self.shares(weights, song, **model) for song in [*self.songs, *self.new]}
        scores = {s: sum(of.values()) for s, of in shares.items() if of or s not in self.new}
        rows = self.top(scores, history, n, **options)
        return [{"user_id": None, **row, "score": float(scores[row["song_id"]])} for row in rows]

    def recommend(self, user, n=10, **options):
        recency = self.recency(user, options)
        rows = self.recommend_from(self.plays[user], n, recency=recency, **options)
        return [{**row, "user_id": user} for row in rows]

    def recommend_all(self, n=10, users=None, **options):
        wanted = [user for user in self.users if users is None or user in users]
        return [row for user in wanted for row in self.recommend(user, n, **options)]

    def similar(self, song, n=10, **options):
        if song not in self.listeners:
            rows = [row for row in self.recommend_from([song], n, **options) if row["score"] > 0]
            return [{**self.named(row["song_id"]), "similarity": row["score"]} for row in rows]
        model = take_model(options)
        scores = self.similarities(song, **model)
        stored = (
            self.similarities(song, **model | {"artist_boost": 0}) if "indexed" in model else scores
        )
        return [
            {
                **row,
                "shared_listeners": len(self.shared(song, row["song_id"]))
                if row["song_id"] in stored
                else None,
                "similarity": float(scores[row["song_id"]]),
            }
            for row in self.top(scores, [song], n, **options)
        ]

    def neighbours(self, k, **model):
        return [
            (song, row["rank"], row["song_id"], row["shared_listeners"], row["similarity"])
            for song in self.songs
            for row in self.similar(song, k, **model)
        ]

    def explain(self, user, song, weighting="none", **model):
        recency = self.recency(user, model)
        seeds = self.plays[user] if recency is None else recency
        shares = self.shares(self.plays[user], song, weighting, recency, **model)
        return [
            {
                "heard_song_id": heard,
                "heard_listeners": len(self.listeners[heard]),
                "song_listeners": self.count(song),
                **(
                    {}
                    if "indexed" in model
                    else {"shared_listeners": len(self.shared(heard, song))}
                ),
                "similarity": float(self.similarities(heard, **model).get(song, 0)),
                "share": float(shares.get(heard, 0)),
            }
            for heard in sorted(seeds, key=lambda s: (-comparable(shares.get(s, 0)), s))
        ]

    def popular(self, n=10, user=None, **filters):
        scores, recency = dict.fromkeys(self.songs, 0), take_recency(filters)
        times = {(u, s): t for u, last in self.last_played.items() for s, t in last.items()}
        if recency:
            for (_, song), factor in faded(times, max(times.values()), **recency).items():
                scores[song] += factor
        rows = self.top(scores, self.plays.get(user, ()), n, **filters)
        for row in rows if recency else ():
            row["recent_listeners"] = float(scores[row["song_id"]])
        return [{**row, **self.described(row["song_id"])} for row in rows]

    def history(self, user, n=None):
        plays = self.plays[user]
        return [{**self.described(s), "play_count": plays[s]} for s in self.ordered(plays)][:n]

    def triplets(self):
        return sorted((u, song, n) for u, plays in self.plays.items() for song, n in plays.items())


def take_model(options):
    names = (*MODEL_OPTIONS, "weighting", "indexed", "recency")
    return {name: options.pop(name) for name in names if name in options}


def take_recency(options):
    return {name: options.pop(name) for name in ("half_life", "since") if name in options}
