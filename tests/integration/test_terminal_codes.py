"""What a platform sends cannot act on an operator's terminal."""

from evenhand.terminal import out
from tests.support.events import session
from tests.support.operator import balance_reaches
from tests.support.stack import evenhand

CODES = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e"


async def test_no_command_prints_the_codes_in_a_subject(start, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_RECONCILE_SECONDS", "0.3")
    client = await start()
    await client.post_events(session(subject=f"Algebra{CODES}"))
    await balance_reaches(client, 1, finished=1)
    for command in (("pause", "--subject", "Art"), ("export",), ("export", "--current")):
        done = await evenhand(*command, database_url=f"sqlite:///{tmp_path}/store.db")
        printed = done.stdout + done.stderr
        assert "Algebra" in printed, printed
        assert not set(printed) & set("\x1b\x07\x9b\u202e")


def test_nor_can_a_caller_of_the_console_forget_to_remove_them(capsys):
    out.print("one\x1b[2J\ntwo")
    assert capsys.readouterr().out == "one [2J\ntwo\n"
