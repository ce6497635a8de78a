import cv2
import numpy as np
import pytest

from symbiosis_vision.perception.backdrop import MOST_GAINED, MOST_LOST, Backdrop, with_odds_added

FISH, ROCK = np.float32([[40, 30, 52, 38], [90, 50, 102, 58]]) / np.float32([128, 96] * 2)
BOXES = np.stack([FISH, ROCK])


def reef():
    noise = np.random.default_rng(0).normal(0, 1, (96, 128, 3))
    return (130 + 170 * cv2.GaussianBlur(noise, (0, 0), 1.5)).clip(0, 220).astype(np.uint8)


def with_fish(picture):
    picture = picture.copy()
    picture[30:38, 40:52] = 20
    return picture


def learnt(pictures):
    backdrop = Backdrop()
    for picture in pictures:
        backdrop.learn(picture)
    return backdrop


@pytest.mark.parametrize("flicker", [0, 30])
def test_a_fish_gains_and_a_rock_loses(flicker):
    evidence = learnt([reef()] * 10).evidence(with_fish(reef() + flicker), BOXES)
    np.testing.assert_allclose(evidence, [MOST_GAINED, -MOST_LOST], atol=1e-6)


@pytest.mark.parametrize("pixels", [2, 5, 30])
def test_a_swaying_mooring_costs_no_fish_and_makes_none(pixels):
    swaying = [np.roll(reef(), round(pixels * np.sin(step)), axis=1) for step in range(9)]
    fish, rock = learnt(swaying[:-1]).evidence(with_fish(swaying[-1]), BOXES)
    assert fish >= 0
    assert rock == 0


def test_a_first_frame_or_a_new_size_gives_no_evidence():
    assert not Backdrop().evidence(reef(), BOXES).any()
    assert not learnt([reef()] * 10).evidence(reef()[:64], BOXES).any()


def test_boxes_on_the_edge_are_weighed():
    corners = np.float32([[0, 0, 1e-4, 1e-4], [1, 1, 1, 1], [0, 0, 1, 1]])
    assert np.isfinite(learnt([reef()]).evidence(with_fish(reef()), corners)).all()


def test_odds_multiply_and_certainty_stays():
    scores = with_odds_added(np.float32([0.5, 0.2, 1, 0]), np.log(np.float32([3, 4, 0.5, 2])))
    np.testing.assert_allclose(scores, [0.75, 0.5, 1, 0], atol=1e-6)
