"""The general reader, with fields that are not a trial's."""

import json
from datetime import date

import pandas as pd
import pytest

from tarebench.core.errors import InputError
from tarebench.importers import Format, files, read_table, tables

ALIASES = {"item": ["name"], "usd": ["cost amount", "total"], "day": ["date"]}
CLEAN = "item,usd\na,0.5\nb,1234.5\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="bill.csv", **form):
        (path := tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, ALIASES, Format(**form))

    return read


def column(name, *cells):
    return f"item;{name}\n" + "".join(f"x;{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\nitem;usd\na;0,5\nb;1.234,5\n",
        'item,usd\na,"0,5"\nb,"1 234,5"\n',
        'Bill, by "item\n,\n\nName , Cost ($),,\n\n a , $0.50,,\n,,,\nb, "$1,234.50"\n\n',
        ',item,note,USD\n0,a,"one\ntwo",5e-1\n,item,note,USD\n1,b,,1\'234.5\n',
        "| item | usd |\n|---|--:|\n| a | .5 |\n| b | 1234.5 |\n",
        "item,note,usd\na,x,0.5\nb,x,1234.5\nTotal,,1235\n\nExported on Monday\n",
        '{"item": "a", "usd": 0.5}\n\n{"Item": "b", "usd": "1,234.5", "more": {"x": [1]}}\n',
        json.dumps({"rows": [{"item": "a", "cost": 0.5}, {"item": "b", "cost": 1234.5}]}, indent=1),
    ],
)
def test_a_table_as_users_save_it_reads_as_the_clean_one(read, text):
    table = read(text, "bill.txt")
    assert (list(table.labels("item")), list(table.numbers("usd"))) == (["a", "b"], [0.5, 1234.5])


@pytest.mark.parametrize(
    ("cells", "form", "expected"),
    [
        (["1,234", "0,500"], {}, [1.234, 0.5]),
        (["1,234", "2.5"], {}, [1234, 2.5]),
        (["1.234", "1.000.000"], {}, [1234, 1e6]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1,234"], {"decimal": "."}, [1234]),
        (["０．２５"], {}, [0.25]),
        (["(2.5)", "−1"], {}, [-2.5, -1]),
    ],
)
def test_the_decimal_mark_comes_from_the_column_or_the_user(read, cells, form, expected):
    assert list(read(column("usd", *cells), **form).numbers("usd")) == expected


def test_a_count_cannot_be_a_fraction(read):
    assert list(read(column("usd", "1.234", "2.000")).numbers("usd", whole=True)) == [1234, 2000]
    assert list(read('item,usd\na,"56,000"\n').numbers("usd", whole=True)) == [56000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('item,usd\na,2\nb,"1,234"\n', r"line 3: usd is '1,234', which could be 1234 or 1.234.*--decimal"),
        (column("usd", "1.234"), "could be"),
        (column("usd", "0,5", "0.5"), "line 3.*Use one mark"),
        (column("usd", "0,5 €"), "Give dollars"),
        (column("usd", "inf"), "not a number"),
        ("item,usd\na,0,5\n", "line 2 has more cells"),
        ('item,usd\n"a,1\nb,2\n', "line 2: a quotation mark"),
        ("item,usd,USD\na,1,2\n", "appears twice"),
        ("item,cost,amount\na,1,2\n", "both 'cost' and 'amount' could be usd"),
        ("item,Cost (€)\na,1\n", "no column for usd"),
        ("item,usd\n", "no rows"),
        ("", "no rows"),
        ("item,usd\ncafé,1\n".encode("cp1252"), "line 2.*--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16"),
        ('{"usd": 1}\n{"usd": \n', "line 2 is not valid JSON"),
        ('{"usd": 1}\n[1]\n', "line 2 is not a JSON object"),
        ('{"usd": [1]}\n{"usd": true}\n', "not a number"),
        pytest.param("[" * 100_000, "nested at most 200", id="deep"),
        pytest.param("item,usd\n" + "a" * 2**20 + ",1\n", "line 2: a row may hold", id="long"),
        pytest.param('item,usd\n"' + ("a" * 1023 + "\n") * 1025 + '",1\n', "line 2: a row may", id="tall"),
    ],
)
def test_what_is_unclear_or_broken_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        table = read(text, "bill.txt")
        table.require("usd")
        table.numbers("usd")


def test_a_named_encoding_is_used(read):
    assert list(read("item,usd\ncafé,1\n".encode("utf-16"), encoding="utf-16").labels("item")) == ["café"]


def test_the_likelier_name_wins_unless_the_user_chooses(read):
    text = "item,total,cost\na,1,2\n"
    assert list(read(text).numbers("usd")) == [2]
    assert list(read(text, columns={"usd": "Total"}).numbers("usd")) == [1]
    assert "usd" not in read(text, columns={"usd": ""})
    with pytest.raises(InputError, match="Did you mean 'total'"):
        read(text, columns={"usd": "totl"})


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-10-03"],
        ["2026-10-02T23:30:00-02:00"],
        ["3 Oct 2026"],
        ["03.10.2026"],
        ["03/10/2026", "20/10/2026"],
        ["10/3/26", "10/20/26"],
        ["20261003"],
        ["46298"],
        ["1791028800"],
    ],
)
def test_dates_in_other_spellings_are_the_same_day(read, cells):
    assert read(column("day", *cells)).dates("day").iloc[0].date() == date(2026, 10, 3)


@pytest.mark.parametrize(("cell", "message"), [("03/10/2026", "day and month"), ("soon", "not a date")])
def test_a_date_is_never_guessed(read, cell, message):
    with pytest.raises(InputError, match=message):
        read(column("day", cell)).dates("day")


def test_a_file_past_a_limit_is_refused(read, tmp_path, monkeypatch):
    with (path := tmp_path / "big.csv").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="128 MiB"):
        read_table(path, ALIASES)
    monkeypatch.setattr(tables, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="over the limit"):
        read(CLEAN)


def test_a_frame_keeps_its_floats_and_its_named_index():
    rows = pd.DataFrame({"Name": [1.0, 2.0], "cost": pd.array([1.234, None], "Float64")}).set_index("Name")
    table = read_table(rows, ALIASES, Format(decimal=","))
    assert list(table.labels("item")) == ["1", "2"]
    assert list(table.numbers("usd").fillna(-1)) == [1.234, -1]
