"""Who may use the console, and who is signed in."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from storage.tables.columns import instant, owned_by, serial


class AdministratorRow(SQLModel, table=True):
    __tablename__ = "administrators"
    __table_args__ = (Index("administrators_by_name", "name", unique=True), {"sqlite_autoincrement": True})

    id: int = serial()
    name: str
    password_hash: str


class SignInRow(SQLModel, table=True):
    __tablename__ = "sign_ins"

    token_hash: str = Field(primary_key=True)
    """The cookie itself is never stored, so a copy of the database signs nobody in."""
    administrator_id: int = owned_by("administrators.id")
    expires: datetime = instant()
