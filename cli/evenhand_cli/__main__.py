"""`python -m evenhand_cli`, for starting the command from another program."""

from evenhand_cli.main import main

main()
