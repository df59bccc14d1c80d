"""`netcensus forms`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from netcensus.cli.options import CensusOption, JsonOption, SettingsOption, WorkspaceOption, open_workspace
from netcensus.errors import UsageError
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Workspace


class Action(StrEnum):
    LIST = "list"
    SHOW = "show"
    APPROVE = "approve"
    REVOKE = "revoke"
    VALUES = "values"


class FormClass(StrEnum):
    SEARCH = "search"
    LOGIN = "login"
    CONTACT = "contact"
    PURCHASE = "purchase"
    OTHER = "other"


class Method(StrEnum):
    GET = "GET"
    POST = "POST"


def forms(
    action: Annotated[Action, typer.Argument(case_sensitive=False, help="What to do.")] = Action.LIST,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SIGNATURE]...", help="The forms, as listed. For `values`: SIGNATURE FIELD [VALUE]..."),
    ] = None,
    form_class: Annotated[
        FormClass | None, typer.Option("--class", case_sensitive=False, help="List only this class.")
    ] = None,
    host: Annotated[str | None, typer.Option(metavar="NAME", help="List this name's, and those under it.")] = None,
    method: Annotated[Method | None, typer.Option(case_sensitive=False, help="List only this method.")] = None,
    approved: Annotated[
        bool | None, typer.Option("--approved/--not-approved", help="List only those that are, or are not.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="List as CSV.")] = False,
    as_json: JsonOption = False,
    post: Annotated[bool, typer.Option("--post", help="Approve also that it is sent by POST.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Revoke every approval.")] = False,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="Take values from this list.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the field's values.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """List the forms that the crawls met, and say which `hidden` may submit. It requests nothing."""
    from netcensus.cli import forms_output
    from netcensus.forms import approval, review

    words = words or []
    for options, is_given, actions in (
        ("--class, --host, --method and --csv", form_class or host or method or as_csv, [Action.LIST]),
        ("--approved and --not-approved", approved is not None, [Action.LIST]),
        ("--json", as_json, [Action.LIST, Action.SHOW]),
        ("--post", post, [Action.APPROVE]),
        ("--all", everything, [Action.REVOKE]),
        ("--file and --clear", file or clear, [Action.VALUES]),
    ):
        if is_given and action not in actions:
            raise UsageError(f"Use {options} with `netcensus forms {actions[0]}`, not with `{action}`.")
    if as_csv and as_json:
        raise UsageError("Give --csv or --json, not both.")
    if bool(words) == (action == Action.LIST or everything):
        raise UsageError(
            "Give no signature here." if words else "Give a form's signature. `netcensus forms` lists them."
        )
    with open_workspace(workspace, settings) as opened:
        if action == Action.REVOKE:
            _revoke(opened, words)
            return
        stores, approvals = review.stores_of(opened, census), approval.approvals(opened.catalog)
        if action == Action.LIST:
            rows = forms_output.rows(review.all_forms(stores), approvals, form_class, host, method, approved)
            (forms_output.as_csv if as_csv else forms_output.as_json if as_json else forms_output.as_table)(rows)
        elif action == Action.SHOW:
            for listed in [review.find(stores, signature) for signature in words]:
                forms_output.show(listed, approvals.get(listed.signature), in_json=as_json)
        elif action == Action.APPROVE:
            chosen = [review.find(stores, signature) for signature in dict.fromkeys(words)]
            review.approve(opened.catalog, chosen, post=post)
            for listed in chosen:
                print(f"Approved {listed.signature} ({listed.form_class}): {listed.form.method} {listed.form.action}")
            print("Only `netcensus hidden` submits approved forms.")
        else:
            if len(words) < 2 or clear == bool(words[2:] or file):
                raise UsageError("Give a signature, a field's name, and then values, --file FILE or --clear.")
            listed = review.find(stores, words[0])
            field = review.field_named(listed, words[1])
            given = words[2:] + (review.read_values(file, field.name) if file else [])
            print(f"Values for {field.name!r}: {len(review.give_values(opened.catalog, listed, field, given)):,}.")


def _revoke(workspace: Workspace, given: list[str]) -> None:
    """It needs no census, and a mistyped signature does not keep the others approved."""
    from netcensus.forms import approval

    approvals = approval.approvals(workspace.catalog)
    signatures = list(dict.fromkeys(signature.strip().lower() for signature in given)) or list(approvals)
    revoked = [signature for signature in signatures if signature in approvals]
    for signature in revoked:
        approval.revoke(workspace.catalog, signature)
    print(f"Approvals revoked, with their values: {len(revoked):,}.")
    if unknown := [signature for signature in signatures if signature not in approvals]:
        raise UsageError(f"{unknown[0]!r} was not approved. `netcensus forms --approved` lists those that are.")
