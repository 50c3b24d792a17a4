from songrec_sql.session import Session


class Evaluating:
    _session: Session
