"""Regression formulas: the default ones, the columns that one reads, and its terms in a form that SQL can evaluate."""

import ast
import keyword
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import patsy

from stallwise.runtime.errors import UserError

MATH = {
    name: getattr(np, name) for name in ("log", "log1p", "log2", "log10", "sqrt", "exp", "abs", "minimum", "maximum")
}
FUNCTIONS = {*MATH, "C", "I", "Q", "Treatment", "Sum", "center", "standardize", "bs", "cr"}
_SYNTAX = (
    ast.Expression,
    ast.BinOp,
    ast.UnaryOp,
    ast.Compare,
    ast.operator,
    ast.unaryop,
    ast.cmpop,
    ast.keyword,
    ast.Load,
)
MAX_DEFAULT_NUMBERS, MAX_DEFAULT_CATEGORICALS, MAX_DEFAULT_LEVELS = 8, 4, 12


def default_formulas(profiles: list[dict[str, Any]]) -> list[str]:
    """The numbers that follow price most closely; and those with the categorical columns that have few levels."""
    ranked = sorted((row for row in profiles if row["is_usable"]), key=lambda row: (-row["strength"], row["name"]))
    numbers = [row["name"] for row in ranked if row["kind"] == "number"][:MAX_DEFAULT_NUMBERS]
    categoricals = [
        row["name"] for row in ranked if row["kind"] == "label" and row["value_count"] <= MAX_DEFAULT_LEVELS
    ]
    sets = numbers, numbers + categoricals[:MAX_DEFAULT_CATEGORICALS]
    return list(dict.fromkeys(" + ".join(map(_written, names)) for names in sets if names))


def _written(name: str) -> str:
    return name if name.isidentifier() and not keyword.iskeyword(name) and name not in FUNCTIONS else f"Q({name!r})"


def columns_of(formula: str) -> set[str]:
    """patsy runs each factor as Python, so anything but arithmetic on columns and known functions is refused."""
    try:
        described = patsy.ModelDesc.from_formula(formula)
        if described.lhs_termlist:
            raise ValueError("it must be a right-hand side only")
        return {name for term in described.rhs_termlist for factor in term.factors for name in _names(factor.code)}
    except (patsy.PatsyError, SyntaxError, ValueError) as error:
        raise UserError(f"price_formulas has {formula}, which cannot be used: {str(error).splitlines()[0]}.") from error


def _names(code: str) -> set[str]:
    def within(node: ast.AST) -> Iterator[str]:
        match node:
            case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=str(name))]) | ast.Name(id=name):
                yield from [name] if name not in ("Treatment", "Sum") else []
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(value=ast.Name(id="np"), attr=name)) if (
                name in FUNCTIONS
            ):
                for argument in [*node.args, *node.keywords]:
                    yield from within(argument)
            case ast.Constant():
                pass
            case _ if isinstance(node, _SYNTAX):
                for child in ast.iter_child_nodes(node):
                    yield from within(child)
            case _:
                raise ValueError(f"only columns, arithmetic and {', '.join(sorted(FUNCTIONS))} are allowed")

    if not (names := set(within(ast.parse(code, mode="eval")))):
        raise ValueError(f"{code} names no column")
    return names


def design_matrix(formula: str, frame: Any) -> Any:
    """A DataFrame without the rows that lack a value, or whose value has no logarithm."""
    try:
        with np.errstate(all="ignore"):
            design = patsy.dmatrix(formula, frame, patsy.EvalEnvironment([MATH | {"np": np}]), return_type="dataframe")
    except patsy.PatsyError as error:
        raise UserError(f"price_formulas has {formula}, which cannot be used: {error.message}.") from error
    return design.design_info, design[np.isfinite(design).all(axis=1)]


def term_factors(info: Any, frame: Any) -> list[list[dict[str, Any]]]:
    """For each column of the design, the factors whose product it is. `transform` is null where SQL has none."""
    terms = []
    for subterm in (subterm for subterms in info.term_codings.values() for subterm in subterms):
        choices = [_factor_columns(factor, subterm, info.factor_infos[factor], frame) for factor in subterm.factors]
        # patsy varies the first factor fastest.
        terms += [list(reversed(factors)) for factors in product(*reversed(choices))]
    return terms


def _factor_columns(factor: Any, subterm: Any, info: Any, frame: Any) -> list[dict[str, Any]]:
    name = min(_names(factor.code))
    bare = re.sub(r"Q\(['\"](.*?)['\"]\)", r"\1", factor.code).replace("np.", "").replace(" ", "")
    known, entry = frame[name].dropna(), {"attribute": name.lower(), "power": 1.0}
    if factor in subterm.contrast_matrices:
        if not re.fullmatch(rf"{re.escape(name)}|C\({re.escape(name)}(,.*)?\)", bare):
            return [entry] * subterm.contrast_matrices[factor].matrix.shape[1]
        shares = known.value_counts(normalize=True).reindex(list(info.categories), fill_value=0).to_numpy()
        levels = [str(level).lower() for level in info.categories]
        return [
            entry | {"transform": "level", "levels": levels, "level_values": list(values), "mean": shares @ values}
            for values in subterm.contrast_matrices[factor].matrix.T
        ]
    found = re.fullmatch(rf"(?:(log|log1p|sqrt|I)\()?{re.escape(name)}(?:\*\*([\d.]+))?\)?", bare)
    if not found or (found[2] and found[1] != "I"):
        return [entry] * info.num_columns
    transform, power = found[1] if found[1] in MATH else "power", float(found[2] or 1)
    with np.errstate(all="ignore"):
        values = MATH[transform](known) if transform in MATH else known**power
    entry["usual_values"] = np.unique(np.quantile(known, [0.02, 0.15, 0.35, 0.6, 0.85, 0.95, 0.99], method="nearest"))
    return [entry | {"transform": transform, "power": power, "mean": values[np.isfinite(values)].mean()}]
