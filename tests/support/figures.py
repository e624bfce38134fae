"""Waiting for exact figures, which only the routes with a token give."""

import jmespath

from tests.support.stack import eventually


async def figure(client, path, expression, **query):
    return jmespath.search(expression, (await client.get(path, params=query)).json())


async def figure_reaches(client, path, expression, value, **query):
    async def reached():
        return await figure(client, path, expression, **query) == value

    await eventually(reached)
