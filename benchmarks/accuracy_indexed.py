"""What --indexed costs in accuracy, for several numbers of neighbours.

python -m benchmarks.accuracy_indexed TRIPLETS
"""

from __future__ import annotations

import sys

from songrec_sql import Recommender

NEIGHBOURS = (10, 50, 100, 500)
SAMPLED_USERS = 500


def main(triplets: str) -> None:
    with Recommender.from_files(triplets) as recommender:
        users = recommender.sql(
            "SELECT DISTINCT user_id FROM plays ORDER BY md5(user_id) LIMIT ?", [SAMPLED_USERS]
        )["user_id"]
        exact = recommender.recommend_all(users=users)
        print(f"exact  ndcg@10 {recommender.evaluate()['ndcg'][0]:.4f}")
        for k in NEIGHBOURS:
            recommender.index(k)
            indexed = recommender.recommend_all(users=users, indexed=True)
            overlap = len(exact.merge(indexed, on=["user_id", "song_id"])) / len(exact)
            ndcg = recommender.evaluate(indexed=True)["ndcg"][0]
            print(f"k={k:<4} ndcg@10 {ndcg:.4f}  overlap with the exact top 10 {overlap:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
