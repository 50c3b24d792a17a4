{% for macro, comment in {
    "recommend": "recommend(user, n := 10): the best unheard songs for a user.",
    "recommend_from": "recommend_from([song, ...], n := 10): the best songs for these heard songs.",
    "recommend_all": "recommend_all(n := 10): recommend, for all users or a list of user_ids.",
    "similar_songs": "similar_songs(song, n := 10): the songs most similar to one.",
    "explain": "explain(user, song): each heard song's share of the song's score.",
    "search": "search(text, n := 10): songs by words of their artist and title.",
    "history": "history(user): the songs a user has heard.",
    "popular": "popular(n := 10): the songs with the most listeners.",
    "match_history": "match_history(table name): an exported history matched to song ids.",
    "stats": "stats(user): the size of the user's similarity matrix.",
    "info": "info(): what the store holds.",
}.items() %}
COMMENT ON MACRO TABLE {{ macro | identifier }} IS {{ comment | literal }};
{% endfor %}
