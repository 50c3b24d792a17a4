from songrec_sql.cli import main

main(prog_name="songrec")
