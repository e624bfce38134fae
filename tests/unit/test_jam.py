import random

from evenhand.bus.connection import BusMessage
from evenhand.bus.jam import Jam

WORDS = [f"word{n}" for n in range(300)]


def chats(seed, ending="", length=100):
    """Unlike each other, with some words far more common than the rest."""
    chance, weights = random.Random(seed), [1 / rank for rank in range(1, len(WORDS) + 1)]
    while True:
        words = chance.choices(WORDS, weights, k=length)
        yield BusMessage("evenhand.grade.live.key", f"{' '.join(words)} {ending}".encode())


def note(jam, messages, count, *, stuck):
    for _ in range(count):
        jam.note(next(messages), stuck=stuck)


def stepping_aside(jam, messages, behind=50):
    return sum(jam.delay(next(messages), behind) > 0 for _ in range(100))


def test_work_that_shares_a_word_or_a_length_with_the_stuck_steps_aside_and_no_other():
    for crowd in (chats(1, "zebra"), chats(1, length=1000)):
        jam, sound = Jam(), chats(2)
        note(jam, crowd, 7, stuck=True)
        assert stepping_aside(jam, crowd) == 0
        note(jam, sound, 1, stuck=True)  # slow by chance
        note(jam, crowd, 30, stuck=True)
        assert stepping_aside(jam, sound) == 0
        note(jam, sound, 10, stuck=False)
        assert stepping_aside(jam, sound) == 0
        assert stepping_aside(jam, crowd, behind=0) == 0
        assert stepping_aside(jam, crowd) > 0


def test_the_whole_crowd_steps_aside_until_its_like_is_answered():
    jam, crowd = Jam(), chats(1, "zebra")
    note(jam, crowd, 10, stuck=True)
    note(jam, chats(2), 10, stuck=False)
    assert stepping_aside(jam, crowd) == 100
    note(jam, crowd, 3, stuck=False)
    assert stepping_aside(jam, crowd) == 0


def test_where_nothing_marks_the_stuck_the_newest_go_first_during_a_run_of_them():
    jam, any_chat = Jam(), chats(1)
    for _ in range(20):
        note(jam, any_chat, 1, stuck=True)
        note(jam, any_chat, 1, stuck=False)
    assert stepping_aside(jam, any_chat) == 0
    note(jam, any_chat, 8, stuck=True)
    assert stepping_aside(jam, any_chat) == 100


def test_few_of_a_long_crowd_are_tried_even_if_it_has_nothing_in_common():
    for seed in range(3):
        jam, any_chat, tried = Jam(), chats(seed), 0
        for _ in range(1000):
            if not jam.delay(message := next(any_chat), behind=1000):
                jam.note(message, stuck=True)
                tried += 1
        assert tried < 50
