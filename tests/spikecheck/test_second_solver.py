"""Every SMT-LIB certificate of the reference run is given to cvc5, which shares no code with z3.

SPIKECHECK_CERTIFICATES names another folder of certificates.
"""

import os
from pathlib import Path

import cvc5
import pytest

REFERENCE = Path(__file__).parents[2] / "reports" / "reference" / "certificates"
FILES = sorted(Path(os.environ.get("SPIKECHECK_CERTIFICATES", REFERENCE)).glob("*.smt2"))
MOST_MILLISECONDS = "10000"


def answer(query):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("tlimit-per", MOST_MILLISECONDS)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, query, "certificate")
    printed = ""
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, symbols)
    return printed.strip()


def test_there_are_such_certificates():
    assert FILES


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_cvc5_agrees(file):
    assert [answer(query) for query in file.read_text().split("(reset)")] == ["sat", "unsat"]
