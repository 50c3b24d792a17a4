"""Everything a caller can choose, each declared once.

A group of options is a TypedDict whose keys are annotated with an `Option`. Python's keywords, the
command's flags, the macros' parameters and the checks of all three come from that declaration.
"""
