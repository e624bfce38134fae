from contextlib import closing
from types import SimpleNamespace

import pytest
from fastapi import Response

from evenhand.errors import SetupError
from evenhand.service.access import Tokens
from evenhand.store import Store, migrate
from evenhand_reports.review.identity import Login
from evenhand_reports.settings import ReportSettings


def test_with_no_token_nothing_is_open():
    for tokens in (Tokens(), Tokens(token=" , ")):
        assert not tokens.scopes("")
        assert not tokens.scopes(" , ")


def test_a_token_has_the_scopes_that_list_it():
    tokens = Tokens(token="all", send_token="a,b", read_token="b")
    assert tokens.scopes("all") == {"send", "read", "analyse", "review", "admin"}
    assert tokens.scopes("b") == {"send", "read"}
    assert not tokens.scopes("al")
    assert not tokens.scopes("a,b")
    assert not tokens.scopes("\ud800")


def asking(tokens, **cookies):
    app = SimpleNamespace(state=SimpleNamespace(tokens=tokens))
    return SimpleNamespace(app=app, cookies=cookies, url=SimpleNamespace(scheme="http"))


async def test_rotating_a_token_out_ends_its_sessions(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path}/store.db")) as store:
        migrate.upgrade(store)
        login, before = Login("key", store, https=True), Tokens(review_token="old", read_token="r")
        assert login.sign_in(asking(before), "A. Reviewer", "r") is None
        visitor = login.sign_in(asking(before), "A. Reviewer", "old")
        header = login.remember(asking(before), Response(), visitor).headers["Set-Cookie"]
        assert "Secure" in header
        cookie = dict([header.partition(";")[0].split("=", 1)])

        async def name(login=login, **tokens):
            return (await login.visitor(asking(Tokens(**tokens), **cookie))).name

        assert await name(review_token="new,old") == "A. Reviewer"
        assert not await name(review_token="new")
        assert not await name(reviewer_tokens="Someone Else=old")
        assert not await name(Login("another key", store, https=True), review_token="old")


def test_a_reviewers_own_token_names_them_and_may_only_review():
    tokens = Tokens(reviewer_tokens="First Marker = YQ==, second@example.org=b", review_token="c")
    assert [tokens.owner(own) for own in ("YQ==", "b", "c")] == [
        "First Marker",
        "second@example.org",
        None,
    ]
    assert tokens.scopes("b") == {"review"}
    assert not tokens.scopes("First Marker")


@pytest.mark.parametrize("written", ["hush", "=hush", "A=", "A=hush,B=hush"])
def test_reviewers_tokens_written_wrongly_are_refused_and_not_repeated(written):
    with pytest.raises(SetupError, match="EVENHAND_REVIEWER_TOKENS") as refusal:
        Tokens.load(reviewer_tokens=written)
    assert "hush" not in str(refusal.value)


def test_a_proxy_is_not_believed_without_a_secret():
    with pytest.raises(SetupError, match="EVENHAND_PROXY_SECRET"):
        ReportSettings.load(proxy_user_header="X-Forwarded-Email")
