"""Questions that build on a top 10, each beside that top 10."""

from collections import defaultdict

from benchmarks.data import open_store, warm_up
from benchmarks.measure import Times, report

# A tenth of the songs have each genre.
MORE_COLUMNS = """
    SELECT song_id, 'genre ' || hash(artist) % 10 AS genre, song_id || '.mp3' AS path FROM songs
"""
SONGS = """
    SELECT song_id, artist FROM history(?) WHERE artist IS NOT NULL ORDER BY hash(song_id) LIMIT 1
"""
NEW_SONG = "SELECT min(song_id) FROM song_metadata ANTI JOIN songs USING (song_id) WHERE artist = ?"
BUILT_ON = {
    "`--tag`": "a user's top 10",
    "An M3U8 playlist": "the same as CSV",
    "`similar-artists`": "`similar`, for one of their songs",
    "An artist as the seed": "one of their songs as the seed",
    "A new song as the seed": "one of their songs as the seed",
}


def variations(data):
    """Tags, playlists and artists."""
    if not data.metadata:
        return
    store, times = data.copy_of_store("tagged"), defaultdict(Times)
    with open_store(store) as music:
        music.add(metadata=music.sql(MORE_COLUMNS))
        csv, m3u8 = (music.writing_to(data.folder / f"list.{end}") for end in ("csv", "m3u8"))
        warm_up(music.recommend, data.matrix.user_ids[0])
        warm_up(music.similar, data.matrix.song_ids[0])
        for user in data.matrix.user_ids[data.sample_users(data.users)]:
            times["a user's top 10"].call(music.recommend, user)
            times["`--tag`"].call(music.recommend, user, tags={"genre": "genre 3"})
            times["the same as CSV"].call(csv.recommend, user)
            times["An M3U8 playlist"].call(m3u8.recommend, user)
            for song, artist in music.sql(SONGS, [user]).to_numpy():
                times["`similar`, for one of their songs"].call(music.similar, song)
                times["`similar-artists`"].call(music.similar_artists, artist)
                times["one of their songs as the seed"].call(music.recommend_from, [song])
                times["An artist as the seed"].call(music.recommend_from, [f"artist:{artist}"])
                for (new,) in music.sql(NEW_SONG, [artist]).dropna().to_numpy():
                    times["A new song as the seed"].call(music.recommend_from, [new])
    store.unlink()
    for job, base in BUILT_ON.items():
        if times[job].seconds:
            report(job, times[job], base, times[base])
