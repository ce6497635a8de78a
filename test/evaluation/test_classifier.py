"""The shipped `reef` on test videos, held to the figures in docs/accuracy.md."""

from symbiosis_vision.deployment.schema import Deployment
from symbiosis_vision.evaluation.classifier import evaluate

COMMONEST = (
    *("Dascyllus reticulatus", "Chromis chrysura", "Plectroglyphidodon dickii"),
    *("Amphiprion clarkii", "Chaetodon lunulatus"),
)


def test_reef_names_the_fish_of_unseen_videos(shared_data):
    scores = evaluate(Deployment(), [shared_data / "fish4knowledge"], species=COMMONEST)
    assert (scores["split"], scores["crops"]) == ("test", 3899)
    assert scores["per_crop"]["balanced"]["value"] >= 0.968
    assert scores["fish_rejected"] <= 0.03
    assert scores["sure_tracks_right"] >= 0.98
    assert scores["unsure_tracks"] <= 0.2
