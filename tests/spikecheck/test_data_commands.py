import csv
import json
from pathlib import Path

import numpy as np
import pytest

import estimators as est
from spikecheck.files.output import write_csv

BLOGS = Path(__file__).parents[3] / "shared" / "data"


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_recover_writes_labels_as_text_and_the_estimate_in_full(cli):
    Y, x = est.spiked_matrix(60, 4, "student-t(3)")
    labels = ["=1+1", "007", "-5", "a, b", *(f"g{k}" for k in range(56))]
    with open("Y.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [["", *labels], *([name, *row] for name, row in zip(labels, Y.tolist(), strict=True))]
        )
    done = cli("recover", "Y.csv", "--out", "x.csv", "--json", "--plot", "x.png")
    header, *rows = table("x.csv")
    assert (done.status, header) == (0, ["label", "value", "confidence"])
    assert [label for label, *_ in rows] == ["'=1+1", *labels[1:]]
    result = json.loads(done.out)
    assert result["labels"] == labels
    assert [float(value) for _, value, _ in rows] == result["vector"] == pytest.approx(est.recover(Y).vector)
    assert est.overlap(result["vector"], x) > 0.8
    assert Path("x.png").read_bytes().startswith(b"\x89PNG")


def test_flags_reach_the_method(cli):
    Y, _ = est.spiked_matrix(20, 2)
    np.save("Y.npy", Y)
    found = json.loads(cli("recover", "Y.npy", "--method", "saw", "--length", 2, "--json", "--plot", "x.svg").out)
    assert found["vector"] == pytest.approx(est.recover(Y, "saw", length=2).vector)


def test_the_summary_says_when_there_is_no_spike(cli):
    np.save("W.npy", est.spiked_matrix(100, 0)[0])
    assert "evidence of a spike: no:" in cli("recover", "W.npy").out


def test_detect_gives_or_withholds_the_p_value(cli):
    Y, _ = est.spiked_matrix(60, 3)
    np.save("Y.npy", Y)
    np.save("C.npy", np.corrcoef(np.random.default_rng(0).standard_normal((60, 30))))
    assert (
        json.loads(cli("detect", "Y.npy", "--variance", 1, "--json").out)["p_value"]
        == est.detect(Y, variance=1).p_value
    )
    assert "p-value: withheld" in cli("detect", "C.npy").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.csv"], "absent.csv: No such file"),
        (["A.npy"], "--symmetrize"),
        (["A.npy", "--method", "magic"], "unknown method"),
        (["A.npy", "--method", "pca", "--length", "3"], "no option 'length'"),
        (["A.npy", "--plot", "x.bmp"], ".png"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_keeps_the_old_output(cli, words, cause):
    np.save("A.npy", np.arange(36.0).reshape(6, 6))
    Path("x.csv").write_text("old")
    done = cli("recover", *words, "--out", "x.csv")
    assert (done.status, done.err.count("\n"), Path("x.csv").read_text()) == (2, 1, "old")
    assert cause in done.err


def test_the_input_is_never_overwritten(cli):
    Path("Y.csv").write_text("1,2\n2,1\n")
    assert "is the input file" in cli("recover", "Y.csv", "--out", "./Y.csv").err
    assert Path("Y.csv").read_text() == "1,2\n2,1\n"


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "x.csv").write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_csv(tmp_path / "x.csv", ["value"], ([1 / k] for k in (1, 0)))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("x.csv", "old")]


@pytest.mark.skipif(not BLOGS.is_dir(), reason="the political blogs of Adamic and Glance are not part of the project")
@pytest.mark.parametrize("name", ["polblogs_lcc_edges.csv", "polblogs.gml"])
def test_political_blogs_split_by_party(cli, name):
    assert cli("recover", BLOGS / name, "--graph", "--out", "x.csv").status == 0
    rows, truth = table("x.csv")[1:], table(BLOGS / "polblogs_lcc_labels.csv")[1:]
    if name.endswith(".gml"):  # its nodes come in the order of their ids, from 1
        values = [float(rows[int(gml_id) - 1][1]) for _, _, gml_id in truth]
    else:
        by_label = {label: float(value) for label, value, *_ in rows}
        values = [by_label[node] for node, _, _ in truth]
    wrong = sum((value > 0) != (party == "1") for value, (_, party, _) in zip(values, truth, strict=True))
    assert min(wrong, 1222 - wrong) <= 60


@pytest.mark.parametrize("command", ["recover", "detect"])
def test_the_command_counts_the_missing_entries(cli, command):
    Y, _ = est.spiked_matrix(30, 4)
    Y[0, 1] = Y[1, 0] = np.nan
    np.save("Y.npy", Y)
    assert "note: 2 of 900 entries are missing\n" in cli(command, "Y.npy").out
    assert json.loads(cli(command, "Y.npy", "--json").out)["notes"] == ["2 of 900 entries are missing"]


@pytest.mark.parametrize("command", ["recover", "detect"])
def test_the_weight_is_chosen_by_a_flag(cli, command):
    rows = [f"{i},{j},{1 + i * j % 5},{1 + (i + j) % 3}\n" for i in range(12) for j in range(i) if (i + j) % 4]
    Path("G.csv").write_text("source,target,calls,visits\n" + "".join(rows))
    Path("calls.csv").write_text("source,target,weight,visits\n" + "".join(rows))
    assert cli(command, "G.csv", "--graph").status == 2
    chosen = cli(command, "G.csv", "--weight", "calls")
    assert chosen.status == 0 and cli(command, "calls.csv", "--graph").out.endswith(chosen.out)
    assert cli(command, "G.csv", "--unweighted").out not in ("", chosen.out)


def test_evidence_that_cannot_be_judged_is_said_so_by_auto_alone(cli, monkeypatch):
    np.save("Y.npy", np.eye(2))
    monkeypatch.setattr(est, "recover", lambda *_, **__: est.Recovery(np.ones(2), "pca", warnings=("why",)))
    assert "evidence of a spike: cannot be judged; see the warning\n" in cli("recover", "Y.npy").out
    assert "evidence" not in cli("recover", "Y.npy", "--method", "pca").out


def test_detect_gives_its_reason_beside_a_p_value(cli):
    np.save("Y.npy", est.spiked_matrix(20, 3)[0])
    out = cli("detect", "Y.npy", "--method", "linear", "--variance", 1).out
    assert "withheld" not in out and "caution: on symmetric data" in out
