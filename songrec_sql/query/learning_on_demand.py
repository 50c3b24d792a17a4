"""Learns EASE for data in memory, which has no earlier step in which it could have been."""

from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.options.kinds import declared
from songrec_sql.options.model import MeasureOptions
from songrec_sql.query.macro_call import MacroCall
from songrec_sql.store.store import Store


def needs_learning(store: Store, call: MacroCall) -> bool:
    if store.state.lasting:
        return False
    model = store.state.model_for(call.arguments)
    return model.measure == "ease" and not store.state.built_for(model)


def learn_if_needed(store: Store, call: MacroCall) -> None:
    if not needs_learning(store, call):
        return
    from songrec_sql.models.ease.learning import learn  # Only this needs SciPy.

    # Put to Jaccard, the question meets every check that SQL makes, at a small part of the cost.
    left_out = {*declared(MeasureOptions), "indexed"}
    arguments = {name: value for name, value in call.arguments.items() if name not in left_out}
    with store.engine.tuned(JOINS_AS_WRITTEN):
        store.engine.rows(call._replace(arguments={**arguments, "measure": "jaccard"}).sql())
    learn(store, store.state.model_for(call.arguments).built_part(), None)
