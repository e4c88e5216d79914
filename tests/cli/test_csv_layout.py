"""CSV files as people save them."""

import gzip
import unicodedata

import pytest

LEFT = "time,site\n2,é\n4,b\n"
RIGHT = "time,site,v\n1,é,10\n3,b,20\n"
FLAGS = ("--on", "time", "--by", "site")

SAVED = {
    "semicolons": RIGHT.replace(",", ";"),
    "tabs": RIGHT.replace(",", "\t"),
    "bars": RIGHT.replace(",", "|"),
    "byte-order mark": "\ufeff" + RIGHT,
    "crlf": RIGHT.replace("\n", "\r\n"),
    "cr": RIGHT.replace("\n", "\r"),
    "no last line end": RIGHT.rstrip(),
    "empty rows": RIGHT.replace("\n", "\n\n,,\n  \n"),
    "title": 'Readings; 5" gauge, north\n\n' + RIGHT,
    "title that is the key": "Time\n" + RIGHT,
    "note that holds the key": "time,12:00,\n" + RIGHT,
    "separator hint": "sep=;\n" + RIGHT.replace(",", ";"),
    "letter case and spaces": RIGHT.replace("time,site,v", " TIME ,Site, v"),
    "spaces in keys and entities": RIGHT.replace("1,é", " 1 , é "),
    "separator at the line's end": RIGHT.replace("\n", ",\n"),
    "all quoted": '"time","site","v"\n"1","é","10"\n"3","b","20"\n',
    "gzip": gzip.compress(RIGHT.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_gives_the_clean_files_result(asofx, way):
    assert asofx.text(LEFT, SAVED[way], *FLAGS) == "time,site,v\n2,é,10\n4,b,20\n"


@pytest.mark.parametrize(("encoding", "line"), [("windows-1252", 2), ("utf-16", 1)])
def test_another_encoding_is_named_not_guessed(asofx, encoding, line):
    right = RIGHT.encode(encoding)
    message = asofx.error(LEFT, right, *FLAGS)
    assert f"line {line} is not UTF-8" in message
    assert "--right-encoding" in message
    assert "--left-encoding" in asofx.error(right, LEFT, *FLAGS)
    assert asofx.column("v", LEFT, right, *FLAGS, "--right-encoding", encoding) == [
        "10",
        "20",
    ]


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("", "empty"),
        (RIGHT + "5,b\n", 'row 2, "5,b", has 2 fields but the header has 3'),
        (RIGHT.replace("10", '"10'), "row 0 opens a quote"),
        (RIGHT + "Total,,30\n", 'column "time", row 2: "Total"'),
        (RIGHT.replace("time,site,v", "Time,site,TIME"), "several columns"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_damaged_file_is_refused(asofx, right, cause):
    assert cause in asofx.error(LEFT, right, *FLAGS)


def test_a_header_alone_is_a_table_without_rows(asofx):
    assert asofx.column("v", LEFT, "time,site,v", *FLAGS) == ["", ""]
    assert asofx.text("time,site\n", RIGHT, *FLAGS) == "time,site,v\n"
    assert asofx.text("time\n", "time\n", "--on", "time", "--tolerance", "1s") == "time\n"


def test_a_row_that_holds_the_keys_name_is_no_header(asofx):
    assert asofx.column("s", ",t,s\n0,1,a\n1,2,T\n", "t\n", "--on", "t") == ["a", "T"]


def test_a_cell_may_span_blocks(asofx):
    cell = '"' + "line\n" * 600_000 + '"'
    assert asofx.text("t\n1\n", f"t,v\n1,{cell}\n", "--on", "t") == f"t,v\n1,{cell}\n"


TWO_SPELLINGS = "time,site,v\n1,b,10\n2,b ,20\n"


@pytest.mark.parametrize("clean", [LEFT, {"time": [4], "site": ["b"]}])
def test_spaces_never_make_two_entities_one_unasked(asofx, clean):
    for sides in (clean, TWO_SPELLINGS), (TWO_SPELLINGS, clean):
        message = asofx.error(*sides, *FLAGS)
        assert 'column "site", row 1: "b " differs from "b"' in message
        assert "--entity-spaces" in message
    for choice, value in ("keep", "10"), ("drop", "20"):
        flags = (*FLAGS, "--entity-spaces", choice)
        assert asofx.column("v", clean, TWO_SPELLINGS, *flags)[-1] == value
    assert "give 'keep' or 'drop'" in asofx.error(LEFT, RIGHT, "--entity-spaces", "x", status=2)


COMPOSED, DECOMPOSED = "Z\u00fcrich", "Zu\u0308rich"


@pytest.mark.parametrize("forms", [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_accents_match_however_they_are_encoded(asofx, forms):
    one, other = forms
    left, right = f"time,site\n4,{one}\n", f"time,site,v\n1,{other},10\n2,Zurich,20\n"
    typed_left = {"time": [4], "site": [one]}
    typed_right = {"time": [1], "site": [other], "v": [10]}
    for sides in (left, right), (typed_left, right), (left, typed_right):
        assert asofx.text(*sides, *FLAGS) == f"time,site,v\n4,{one},10\n"
        assert asofx.column("v", *sides, *FLAGS, "--entity-spaces", "keep") == [""]
    assert asofx.text(f"{one}\n4\n", f"{one},v\n1,10\n", "--on", other) == f"{other},v\n4,10\n"


@pytest.mark.parametrize(
    "name", ["\u0439", "\u03ac", "\u1ec7", "\u304c", "\ud55c", "\u212b", "\uf900"]
)
def test_other_scripts_match_their_decomposed_forms(asofx, name):
    right = f"time,site,v\n1,{unicodedata.normalize('NFD', name)},10\n"
    assert asofx.column("v", f"time,site\n4,{name}\n", right, *FLAGS) == ["10"]


def test_two_encodings_in_a_column_are_not_made_one_unasked(asofx):
    left, right = f"time,site\n4,{COMPOSED}\n", f"time,site,v\n1,{COMPOSED},10\n2,{DECOMPOSED},20\n"
    assert "only in how Unicode encodes" in asofx.error(left, right, *FLAGS)
    for choice, value in ("keep", "10"), ("drop", "20"):
        assert asofx.column("v", left, right, *FLAGS, "--entity-spaces", choice) == [value]


def test_each_file_may_pad_its_entities_in_its_own_way(asofx):
    left = "time,site\n4, b\n4, \n4,c \n"
    right = "time,site,v\n1,b  ,10\n2,,20\n3,c,30\n"
    assert asofx.column("v", left, right, *FLAGS) == ["10", "20", "30"]
    assert asofx.column("v", left, right, *FLAGS, "--entity-spaces", "keep") == ["", "", ""]


@pytest.mark.parametrize("right", ["t,g\n1, =1+1\n", {"t": [1], "g": ["a"]}])
def test_no_formula_is_made_of_a_padded_entity(asofx, right):
    files = asofx.save("left", "t,g\n2, =1+1\n"), asofx.save("right", right)
    done = asofx.run("audit", *files, "--on", "t", "--by", "g", "--table", "entities")
    assert done.stdout.splitlines()[1].startswith(b" =1+1,")


def test_cells_keep_their_text_and_a_negative_age_is_a_number(asofx):
    flags = "--on", "t", "--direction", "forward", "--add", "age"
    text = asofx.text("t,a\n10:00:00,+49\n", "t,b\n10:00:01.5,=1+1\n", *flags)
    assert text == "t,a,b,age\n10:00:00,+49,=1+1,-1.5\n"


def test_a_padded_left_matches_several_right_files(asofx):
    left, padded = asofx.save("left", "t,g\n5, a\n"), asofx.save("padded", "t,g,v\n1,a  ,7\n")
    typed = asofx.save("typed", {"t": [1], "g": ["a"], "w": [8]})
    done = asofx.run("join", left, "--on", "t", "--by", "g", "--with", padded, "--with", typed)
    assert done.stdout == b"t,g,v,w\n5, a,7,8\n"
