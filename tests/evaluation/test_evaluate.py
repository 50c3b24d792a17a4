import json
from math import log2, sqrt

import pandas as pd
import pytest
from click.testing import CliRunner

from songrec_sql import InputError, OptionError, Recommender
from songrec_sql.cli import main


def histories(**songs):
    rows = [(user, song) for user, heard in songs.items() for song in heard]
    return pd.DataFrame(rows, columns=["user_id", "song_id"])


def test_hand_computed_metrics(caplog):
    # By popularity, ann's list is b c d, and bob's is a c d. Nobody in training heard z.
    training = histories(ann="a", bob="b", x="abcde", y="abc")
    test = histories(ann="bdez", bob="e", stranger="a")
    with Recommender.from_frame(training) as opened, opened._judging(test, {"at": 3}) as judge:
        result = judge.popularity()
        judge.protocol = judge.protocol._replace(caps_recall=True)
        assert judge.popularity()["recall"] == pytest.approx(2 / 3 / 2)
    ann = {
        "precision": 2 / 3,
        "recall": 2 / 4,
        "ndcg": (1 + 1 / log2(4)) / (1 + 1 / log2(3) + 1 / log2(4)),
        "map": (1 + 2 / 3) / 3,
        "hit_rate": 1,
        "mrr": 1,
        "hit_mrr": 1,
    }
    # Bob scores 0, so the mean is half of ann's, and the deviation is hers over sqrt(2).
    assert result == pytest.approx(
        {
            "model": "popularity",
            "users": 2,
            "at": 3,
            **{name: value / 2 for name, value in ann.items()},
            **{f"{name}_margin": 1.96 * value / sqrt(2) / sqrt(2) for name, value in ann.items()},
            "coverage": 4 / 5,
            "novelty": (log2(4 / 3) + log2(4 / 2) + log2(4 / 1)) / 3,
            "novelty_margin": 0,
        }
    )
    assert "Skipped 1 test users" in caplog.text


def test_a_boost_lists_new_songs_and_metadata_gives_no_hidden_song_away(caplog):
    listens = histories(ann="axy", bob="ab").assign(artist="Ants", title=list("AXYAB"))
    metadata = pd.DataFrame({"song_id": list("vwx"), "artist": "Ants", "mood": list("+-+")})
    with Recommender.from_frame(listens, metadata=metadata) as opened:

        def boosted(**options):
            result = opened.evaluate(histories(ann="xy"), artist_boost=1, **options)
            return list(result.loc[0, ["recall", "mrr", "coverage", "novelty"]])

        # Ann's list is b v w. Only her hidden listens have x and y.
        assert boosted() == pytest.approx([0, 0, 1 / 2, (1 + 2 + 2) / 3])
        assert boosted(tags={"mood": "+"}, exclude_artists="Aunts") == [0, 0, 0, 2]
        assert boosted(min_listeners=1) == [0, 0, 1 / 2, 1]
    assert "These artists are not in the data: " in caplog.text


def test_the_seed_alone_decides_the_result(recommender, reordered):
    first = recommender.evaluate(max_users=30)
    pd.testing.assert_frame_equal(first, reordered.evaluate(max_users=30))
    assert list(first["users"]) == [30, 30]
    assert first["ndcg"][0] > 2 * first["ndcg"][1]
    assert first["ndcg"][0] != recommender.evaluate(max_users=30, seed=2)["ndcg"][0]


def test_the_command_reads_a_test_file_and_leaves_the_store_alone(db, listens, tmp_path):
    test = tmp_path / "test.csv"
    listens.groupby("user_id").head(1).set_axis(["p", "q", "r"], axis=1).to_csv(test, index=False)
    before = db.read_bytes()
    command = ["evaluate", "--db", db, "--test", test, "--user-column", "p", "--song-column", "q"]
    result = CliRunner().invoke(main, [*map(str, command), "--indexed", "-k", "5", "--format=json"])
    model, baseline = json.loads(result.stdout)
    assert (model["model"], baseline["model"]) == ("jaccard, from 5 neighbours", "popularity")
    assert model["recall"] > baseline["recall"]
    assert "62 test listens are in the data too" in result.stderr
    assert db.read_bytes() == before


def test_a_table_has_a_column_for_each_model(db):
    result = CliRunner().invoke(main, ["evaluate", "--db", str(db), "--max-users", "1"])
    assert result.stdout.split()[:3] == ["metric", "jaccard", "popularity"]
    assert "ndcg@10" in result.stdout
    assert "nan" not in result.stdout


def test_the_saved_model_is_the_default(db):
    with Recommender.open(db) as opened:
        opened.index(measure="cosine", shrink=3, save=True)
        assert opened.evaluate()["model"][0] == "cosine shrink=3"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "other"}, "protocol must be"),
        ({"test": "test.tsv", "protocol": "msd"}, "A test file says"),
        ({"hidden_share": 1}, "hidden_share must be"),
        ({"at": 0}, "at must be"),
        ({"seed": "1"}, "seed must be"),
        ({"max_users": 0}, "max_users must be"),
        ({"k": 5}, "k goes with"),
        ({"alpha": 1}, "does not apply"),
        ({"colour": 1}, "no option 'colour'"),
    ],
)
def test_bad_options_are_refused(recommender, options, message):
    with pytest.raises(OptionError, match=message):
        recommender.evaluate(**options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"protocol": "liang"}, "--min-listeners 200"), ({"test": histories(x="a")}, "user ids")],
)
def test_nobody_to_test_is_an_error(recommender, options, message):
    with pytest.raises(InputError, match=message):
        recommender.evaluate(**options)


@pytest.mark.parametrize("measure", ["jaccard", "ease"])
def test_loading_the_training_listens_in_pieces_changes_nothing(world_in, monkeypatch, measure):
    whole = world_in("loaded").evaluate(measure=measure)
    monkeypatch.setattr("songrec_sql.evaluation.scratch.BYTES_PER_LISTEN", 2**30 // 300)
    assert world_in("loaded").evaluate(measure=measure).equals(whole)
