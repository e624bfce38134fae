import asyncio

from evenhand_cli.dry_run import model_to_price


async def test_the_running_servers_model_is_the_one_that_is_priced(start, tmp_path):
    client = await start(model="openai/gpt-4o")
    assert await asyncio.to_thread(model_to_price, client.running.url, tmp_path) == "openai/gpt-4o"


def test_with_no_server_it_says_which_model_is_priced(tmp_path, capsys):
    assert model_to_price(None, tmp_path) == "local"
    assert "the cost is for local" in capsys.readouterr().err
