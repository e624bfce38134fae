from evenhand import terminal


def test_a_log_gets_lines_in_place_of_a_bar(capsys):
    with terminal.progress(seconds_between_lines=0) as progress:
        task = progress.add_task("Sending", total=2000)
        progress.advance(task, 500)
        progress.update(task, completed=1500)
    assert tuple(capsys.readouterr()) == ("", "Sending: 500 of 2,000\nSending: 1,500 of 2,000\n")


def test_short_work_adds_nothing_to_a_log(capsys):
    with terminal.progress(seconds_between_lines=3600) as progress:
        progress.advance(progress.add_task("Sending", total=2))
    assert tuple(capsys.readouterr()) == ("", "")
