"""Ports for the servers that Evenhand starts."""

from evenhand.local import web
from evenhand.local.children import free_port


def test_a_port_is_not_given_twice_before_its_server_has_started():
    ports = [free_port() for _ in range(600)]  # drawn at random, about ten would repeat
    assert len(set(ports)) == len(ports)
    web.listen("127.0.0.1", ports[0]).close()
