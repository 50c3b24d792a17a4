"""The slow part of starting songrec, done once for all the children of `mishaps`."""

import gc

import pandas as pd

from songrec_sql import Recommender

# This imports the libraries, compiles the templates and loads the kernel.
with Recommender.from_frame(pd.DataFrame({"user_id": "u", "song_id": ["a", "b"]})) as music:
    music.index()
    music.recommend_all()
# A child's collector would otherwise visit, and so copy, every page.
gc.freeze()
