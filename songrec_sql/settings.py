"""The constants that store/store.py hands to the templates."""

MAX_RESULTS = 100_000

# Each measure's own settings, with their defaults.
MEASURES: dict[str, dict[str, float]] = {
    "jaccard": {"shrink": 0, "power": 1},
    "cosine": {"shrink": 0, "power": 1},
    "asymmetric": {"shrink": 0, "alpha": 0.15, "power": 1},
    "tversky": {"shrink": 0, "alpha": 0.5, "beta": 0.5, "power": 1},
    "rp3beta": {"shrink": 0, "alpha": 1, "beta": 0.5, "power": 1},
    "ease": {"regularization": 200, "alpha": 0, "beta": 0, "confidence": 0},
}
SETTING_RANGES: dict[str, tuple[float, float]] = {
    "shrink": (0, 1_000_000),
    "alpha": (0, 2),
    "beta": (0, 2),
    "power": (0.1, 10),
    "regularization": (0.001, 1_000_000_000),
    "confidence": (0, 10),
    "artist_boost": (0, 1_000),
}
MEASURES_TAKING = {
    name: [measure for measure, own in MEASURES.items() if name in own] for name in SETTING_RANGES
}
WEIGHTINGS = ("none", "log", "plays")
