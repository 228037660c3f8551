from .schema import FIELDS, RELATIONS
from .syntax import parse

LIKE = "replace(replace(replace(replace({}, '^', '^^'), '%', '^%'), '_', '^_'), '*', '%')"


def to_sql(text):
    params = {}
    where = _condition(parse(text), ["books"], params)
    return f"SELECT t0.id FROM books t0 WHERE {where} ORDER BY t0.id", params


def _nearest(tables, wanted):
    return max(depth for depth, table in enumerate(tables) if wanted(table))


def _operand(node, tables, params):
    """Return (sql, type)."""
    form, item = node
    if form == "value":
        name = f"p{len(params)}"
        params[name] = item
        return ":" + name, type(item)
    depth = _nearest(tables, lambda table: item in FIELDS[table])
    return f't{depth}."{item}"', FIELDS[tables[depth]][item]


def _condition(node, tables, params):
    """Return SQL that is 0 or 1, never NULL, so that NOT works as it does in memory."""
    kind = node[0]
    if kind == "not":
        return f"(NOT {_condition(node[1], tables, params)})"
    if kind in ("and", "or"):
        return "(" + f" {kind} ".join(_condition(side, tables, params) for side in node[1:]) + ")"
    if kind == "in":
        return "(" + " OR ".join(["0"] + [_condition(("=", node[1], i), tables, params) for i in node[2]]) + ")"
    if kind == "any":
        owner, column = RELATIONS[node[1]]
        alias, parent = f"t{len(tables)}", _nearest(tables, lambda table: table == owner)
        inner = _condition(node[2], tables + [node[1]], params)
        return f"EXISTS (SELECT 1 FROM {node[1]} {alias} WHERE {alias}.{column} = t{parent}.id AND {inner})"
    if kind == "!=":
        return _condition(("not", ("=", *node[1:])), tables, params)
    (left, left_type), (right, right_type) = (_operand(side, tables, params) for side in node[1:])
    if left_type is not right_type:
        # SQLite would convert one side to the other's type.
        return f"({left} IS NULL AND {right} IS NULL)" if kind == "=" else "0"
    if kind == "=":
        return f"({left} COLLATE BINARY IS {right})"
    if kind == "~":
        return f"coalesce({left} LIKE {LIKE.format(right)} ESCAPE '^', 0)" if left_type is str else "0"
    return f"coalesce({left} COLLATE BINARY {kind} {right}, 0)"
