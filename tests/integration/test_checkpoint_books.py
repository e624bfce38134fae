"""The count of accepted events, resumed from its checkpoint."""

from datetime import timedelta

from evenhand.events.internal import now
from evenhand.store.tables.monitor import checkpoint_parts
from evenhand_ingest import erasure
from evenhand_monitor.analyses import reconciliation
from evenhand_monitor.analyses.reconciliation import Books
from evenhand_monitor.records.other_services import receipts
from tests.support.events import described, scored, session
from tests.support.fairness import grouped, new_watch
from tests.support.reports import key_of


async def test_resumed_books_agree_with_a_full_read(start, database_url, monkeypatch):
    monkeypatch.setattr(reconciliation, "now", lambda: now() + timedelta(minutes=2))
    client = await start("ingest", database_url=database_url)
    store, bus = client.running.context.store, client.running.context.bus
    keys = [await key_of(client, name) for name in ("u1", "u2", "u3")]
    await client.post_events(session(), *(described(n, race="A") for n in ("u1", "u2", "u3")))
    await new_watch(store).keep([grouped(keys[0], race="A")])
    first = Books(store, bus)
    await first.look()
    await first.save()

    async def resumed():
        searched, unfinished = [], receipts.unfinished

        def spy(connection, since, keys):
            searched.append(since)
            return unfinished(connection, since, keys)

        with monkeypatch.context() as patch:
            patch.setattr(receipts, "unfinished", spy)
            await (books := Books(store, bus)).resume()
            balance = await books.look()
        assert balance == await Books(store, bus).look()
        return balance.accepted, balance.finished, searched[0].year > 1970

    assert await resumed() == (4, 1, True)
    await client.post_events(scored("u1", 900))
    await new_watch(store).keep([grouped(keys[1], race="A")])
    assert await resumed() == (5, 2, True)
    await store.write(lambda db: erasure.begin(db, keys[2]))
    assert await resumed() == (4, 2, True)
    await store.write(lambda db: db.execute(checkpoint_parts.update().values(body=b"{}")))
    assert await resumed() == (4, 2, False)
