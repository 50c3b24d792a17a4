import json
import lzma
import re
import shlex

import pytest

from songrec_sql import Recommender
from songrec_sql.errors import InputError, OptionError
from tests.interfaces import songrec
from tests.test_docs import ROOT, blocks
from tests.worlds import BY_HAND

# Ann has heard a and b. Her best song, c, is marked missing; e has no location, and f no title.
FILES = """song_id,title,artist,location,duration,missing,year
a,Alpha,Ants,/music/a.mp3,10,false,1990
b,Beta,Ants,b.mp3,20,false,1991
c,Gamma,Bees,c.mp3,30,true,2000
d,Delta,Cats,d.mp3,40,false,
e,Epsilon,Bees,,50,false,2010
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "files.csv").write_text(FILES)
    (folder / "mine.csv").write_text("artist,title\nAnts,Alpha\nAnts,Beta\n")
    return folder, BY_HAND.write(folder)[0]


@pytest.fixture(scope="module")
def store(files):
    folder, listens = files
    Recommender.from_files(listens, folder / "files.csv", folder / "music.duckdb").close()
    return folder / "music.duckdb"


def entries(*arguments, **how):
    return songrec(*arguments, "--format", "m3u8", **how).stdout.splitlines()[2::2]


def titles(*arguments):
    playlist = json.loads(songrec(*arguments, "--format", "jspf").stdout)["playlist"]
    return [track.get("title") for track in playlist["track"]]


@pytest.mark.parametrize(
    "question",
    [
        "recommend --user ann",
        "recommend --song a --song b",
        "recommend --history mine.csv",
        "recommend --users users.txt",
        "radio --song a --song b",
        "popular --user ann",
    ],
)
def test_a_list_stays_full(store, question, monkeypatch):
    monkeypatch.chdir(store.parent)
    (store.parent / "users.txt").write_text("ann\n")
    asking = [*question.split(), "-n", 1, "--db", store, "--path-prefix", "/m"]
    assert entries(*asking) == ["/m/d.mp3"]


def test_similar_filters_before_the_cut(store):
    done = songrec("similar", "--song", "a", "--db", store, "--format", "m3u8")
    assert done.stdout.splitlines()[2::2] == ["b.mp3"] and "Left out" not in done.stderr


def test_next_stays_full_with_no_store(files, tmp_path):
    (tmp_path / "log.csv").write_text("user_id,song_id,session_id\nu,a,1\nu,c,1\nu,e,1\nu,d,1\n")
    data = ["--triplets", tmp_path / "log.csv", "--metadata", files[0] / "files.csv"]
    assert entries("next", "--song", "a", "-n", 1, *data) == ["d.mp3"]


def test_a_name_is_enough_unless_a_location_is_asked_for(store):
    asking = ["recommend", "--user", "ann", "--db", store, "-n"]
    assert titles(*asking, 2) == ["Epsilon", "Delta"]
    assert titles(*asking, 2, "--playable", "location") == ["Delta"]
    assert entries(*asking, 1, "--playable", "name") == ["d.mp3"]


@pytest.mark.parametrize("write", [[], ["--write"]])
def test_ids_are_looked_up_in_order(store, copy_of, write):
    query = "SELECT unnest(['d', 'c', 'b', 'e', 'nobody', NULL, 'd']) AS song_id"
    done = songrec("sql", query, "--db", copy_of(store), "--format", "m3u8", *write)
    delta = "#EXTINF:40,Cats - Delta\nd.mp3\n"
    assert done.stdout == f"#EXTM3U\n{delta}#EXTINF:20,Ants - Beta\nb.mp3\n{delta}"
    assert '(4), such as "Gamma", "Epsilon", "nobody", "row 6"' in done.stderr
    assert "--path-prefix" in done.stderr


def test_a_long_result_is_looked_up_whole(store):
    query = "SELECT ['b', 'd'][i % 2 + 1] AS song_id FROM range(10002) t(i) ORDER BY i DESC"
    assert entries("sql", query, "--db", store) == ["d.mp3", "b.mp3"] * 5001


def test_a_results_own_columns_win(store):
    query = """
        FROM (VALUES ('c', 'copy.mp3', 'T', NULL, 7), ('c', 'c.mp3', 'T', NULL, 7),
                     ('b', NULL, NULL, 'A', NULL)) t(song_id, location, title, artist, duration)
    """
    assert songrec("sql", query, "--db", store, "--format", "m3u8").stdout == (
        "#EXTM3U\n#EXTINF:7,Bees - T\ncopy.mp3\n#EXTINF:20,A - Beta\nb.mp3\n"
    )


def test_m3u8_says_how_to_give_locations(by_hand, tmp_path):
    writer = by_hand.writing_to(tmp_path / "mix.m3u8", path_prefix=tmp_path)
    for ask in (writer.popular, writer.recommend_all, lambda: writer.sql("FROM songs")):
        with pytest.raises(InputError, match="songrec add --metadata"):
            ask()
    assert not list(tmp_path.iterdir())
    writer.sql("SELECT song_id || '.mp3' AS location FROM songs WHERE title = 'Beta'")
    assert (tmp_path / "mix.m3u8").read_text().endswith(f"\n{tmp_path}/b.mp3\n")


def test_only_a_store_with_no_titles_lists_ids(files, hand_store):
    assert titles("popular", "-n", 2, "--triplets", files[1]) == ["a", "c"]
    assert titles("sql", "SELECT unnest(['f', 'a']) AS song_id", "--db", hand_store) == ["Alpha"]


def test_options_that_make_no_playlist(by_hand, hand_store):
    with pytest.raises(OptionError, match="goes with a playlist"):
        by_hand.writing_to(None, "csv", path_prefix="/m")
    with pytest.raises(OptionError, match="UTF-8"):
        by_hand.writing_to(None, "xspf", path_prefix="/\udcff")
    songrec("evaluate", "--db", hand_store, "--format", "xspf", code=2)


def test_the_manuals_commands(hand_store, copy_of, monkeypatch):
    monkeypatch.chdir(folder := copy_of(hand_store).parent)
    (folder / "files.csv").write_text("song_id,location\na,/music/a.mp3\nd,d.mp3\n")
    script = "".join(blocks("sh", (ROOT / "docs/playlists.md").read_text()))
    for command in re.split(r"\n(?=songrec)", script.replace("\\\n", "")):
        songrec(*shlex.split(command)[1:], env={"HOME": "/home/ann"})
    assert {path.stem: path.read_text().splitlines()[1:] for path in folder.glob("*.m3u8")} == {
        "mix": ["#EXTINF:-1,Cats - Delta", "/home/ann/Music/d.mp3"],
        "nineties": ["#EXTINF:-1,Ants - Alpha", "/music/a.mp3"],
        "moved": [
            "#EXTINF:-1,Ants - Alpha", "/mnt/nas/a.mp3", "#EXTINF:-1,Cats - Delta", "d.mp3",
        ],
    }  # fmt: skip


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_store_makes_a_playlist(tmp_path, version):
    packed = ROOT / f"tests/store/formats/format-{version}.duckdb.xz"
    (store := tmp_path / "old.duckdb").write_bytes(lzma.decompress(packed.read_bytes()))
    assert len(list(filter(None, titles("popular", "-n", 2, "--db", store)))) == 2
    assert "--metadata" in songrec("popular", "--db", store, "--format", "m3u8", code=1).stderr
