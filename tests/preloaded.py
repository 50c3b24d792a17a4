"""The slow part of starting songrec, done once for all the children of `mishaps`."""

from songrec_sql.db import templates

environment = templates._environment()
for name in environment.list_templates(["sql"]):
    environment.get_template(name)
