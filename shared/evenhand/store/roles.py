"""A PostgreSQL role for each service, whose rights follow from each table's owner and readers."""

from collections.abc import Iterator, Mapping
from typing import cast

import psycopg
import sqlalchemy as sa
from psycopg import sql
from pydantic import Field, SecretStr

from evenhand.errors import SetupError
from evenhand.settings import Environment
from evenhand.store.database import Store
from evenhand.store.schema import EVERYONE, metadata


class RoleSettings(Environment):
    role_passwords: dict[str, SecretStr] = Field(
        default={},
        description='As JSON, `{"grader": "PASSWORD", ...}`. `evenhand migrate` then keeps a '
        "PostgreSQL role `evenhand_SERVICE` for each, with only the rights that it needs.",
    )


def role_of(service: str) -> str:
    return f"evenhand_{service}"


def rights(service: str) -> Iterator[tuple[str, str]]:
    """Each table that the service may touch, and how."""
    yield "alembic_version", "SELECT"
    for table in metadata.sorted_tables:
        if table.info["owner"] == service:
            yield table.name, "SELECT, INSERT, UPDATE, DELETE"
        elif service in table.info["readers"]:
            yield table.name, "SELECT"


def grant(store: Store, passwords: Mapping[str, SecretStr]) -> None:
    """Create or update the roles in one transaction. A right no longer needed is taken away."""
    if unknown := sorted(set(passwords) - set(EVERYONE)):
        raise SetupError(
            f"EVENHAND_ROLE_PASSWORDS names {unknown[0]!r}, which is not one of "
            f"{', '.join(EVERYONE)}."
        )
    if not passwords:
        return
    if store.is_sqlite:
        raise SetupError("EVENHAND_ROLE_PASSWORDS is for PostgreSQL. SQLite has no roles.")
    with store.transaction(writes=True) as connection:
        try:
            for service, password in passwords.items():
                _keep_role(connection, service, password)
        except psycopg.errors.InsufficientPrivilege as error:
            raise SetupError(
                f"Cannot set up the services' roles ({error.diag.message_primary}). The user in "
                "EVENHAND_DATABASE_URL must own the database and have CREATEROLE."
            ) from None


def _keep_role(connection: sa.Connection, service: str, password: SecretStr) -> None:
    driver = cast("psycopg.Connection[object]", connection.connection.driver_connection)
    name = role_of(service)
    here = sa.select(sa.func.current_database(), sa.func.current_schema())
    database, schema = map(sql.Identifier, connection.execute(here).one())
    # Hashed here, so that the password cannot turn up in the server's log of statements.
    hashed = driver.pgconn.encrypt_password(
        password.get_secret_value().encode(), name.encode(), b"scram-sha-256"
    )

    def run(statement: str, **parts: sql.Composable) -> None:
        driver.execute(sql.SQL(statement).format(role=sql.Identifier(name), **parts))

    if not driver.execute("SELECT FROM pg_roles WHERE rolname = %s", [name]).rowcount:
        run("CREATE ROLE {role}")
    run("ALTER ROLE {role} LOGIN PASSWORD {hashed}", hashed=sql.Literal(hashed.decode()))
    run("GRANT CONNECT ON DATABASE {database} TO {role}", database=database)
    run("GRANT USAGE ON SCHEMA {schema} TO {role}", schema=schema)
    for table in metadata.sorted_tables:
        run("REVOKE ALL ON {table} FROM PUBLIC, {role}", table=sql.Identifier(table.name))
        if table.info["owner"] == service and (counter := table.autoincrement_column) is not None:
            found = sa.func.pg_get_serial_sequence(table.name, counter.name)
            if sequence := connection.scalar(sa.select(found)):
                run("GRANT USAGE ON SEQUENCE {sequence} TO {role}", sequence=sql.SQL(sequence))
    for table_name, allowed in rights(service):
        run(f"GRANT {allowed} ON {{table}} TO {{role}}", table=sql.Identifier(table_name))
