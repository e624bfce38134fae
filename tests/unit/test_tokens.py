from types import SimpleNamespace

from fastapi import Response

from evenhand.service.access import Tokens
from evenhand_reports.review.login import Login


def test_with_no_token_nothing_is_open():
    for tokens in (Tokens(), Tokens(token=" , ")):
        assert not tokens.scopes("")
        assert not tokens.scopes(" , ")


def test_a_token_has_the_scopes_that_list_it():
    tokens = Tokens(token="all", send_token="a,b", read_token="b")
    assert tokens.scopes("all") == {"send", "read", "review", "admin"}
    assert tokens.scopes("b") == {"send", "read"}
    assert not tokens.scopes("al")
    assert not tokens.scopes("a,b")
    assert not tokens.scopes("\ud800")


def asking(tokens, **cookies):
    app = SimpleNamespace(state=SimpleNamespace(tokens=tokens))
    return SimpleNamespace(app=app, cookies=cookies, url=SimpleNamespace(scheme="http"))


def test_rotating_a_token_out_ends_its_sessions():
    login, before = Login("key", https=True), Tokens(review_token="old", read_token="reader")
    assert login.sign_in(asking(before), "A. Reviewer", "reader") is None
    visitor = login.sign_in(asking(before), "A. Reviewer", "old")
    header = login.remember(asking(before), Response(), visitor).headers["Set-Cookie"]
    assert "Secure" in header
    cookie = dict([header.partition(";")[0].split("=", 1)])
    assert login.visitor(asking(Tokens(review_token="new,old"), **cookie)).name == "A. Reviewer"
    assert not login.visitor(asking(Tokens(review_token="new"), **cookie)).name
    assert not Login("another key", https=True).visitor(asking(before, **cookie)).name
