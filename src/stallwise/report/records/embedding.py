"""All the rows that the page holds, within the room that its size limit leaves."""

from collections.abc import Sequence
from importlib import resources

from stallwise.report.blocks import Action
from stallwise.report.marts import Marts
from stallwise.report.packing import Packed, Source, pack
from stallwise.report.records import listings, shops, users
from stallwise.report.records.numbering import create_references, number_records

# The most of the room that lists and figures take. Details get all that they leave.
FIGURES_SHARE = 0.7


def create_macros(marts: Marts) -> None:
    marts.execute((resources.files(__package__) / "macros.sql").read_text(encoding="utf-8"))


def embedded_rows(marts: Marts, lists: Sequence[Source], actions: Sequence[Action], room: float) -> dict[str, Packed]:
    number_records(marts, [action.work_list.source for action in actions if action.work_list.source])
    sources = {
        each.name: each for each in [listings.figures(marts), shops.figures(marts), users.figures(marts), *lists]
    }
    packs = pack(marts, list(sources.values()), room * FIGURES_SHARE)
    create_references(marts, packs["listings"].count, packs["shops"].count)
    details = [
        listings.details(packs["listings"].count),
        shops.details(packs["shops"].count),
        users.details(packs["users"].count),
    ]
    return packs | pack(marts, details, room - sum(packed.size for packed in packs.values()))
