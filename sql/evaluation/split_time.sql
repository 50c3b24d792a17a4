-- One row: the time of the play that starts the latest share of the plays, if any has a time.
SELECT quantile_disc(played_at, {{ 1 - protocol.hidden_share }} + 1e-9) FROM {{ events }}
