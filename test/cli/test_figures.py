from symbiosis_vision.cli.figures import print_figures


def test_a_narrow_terminal_cuts_nothing_short(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    row = {"pictures": 123456, "precision": 0.823, "false_boxes_an_empty_picture": None}
    print_figures("Data", {"north-reef/labels": row})
    words = set(capsys.readouterr().out.split())
    assert words >= {"north-reef/labels", "pictures", "123456", "precision", "0.823", "empty", "-"}
