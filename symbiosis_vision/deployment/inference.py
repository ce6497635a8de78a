"""Where the networks run."""

from typing import Literal

from pydantic import Field

from symbiosis_vision.deployment.section import Section


class InferenceSettings(Section):
    provider: Literal["cpu", "cuda", "tensorrt"] = "cpu"
    """ONNX Runtime's execution provider. One that is missing is an error."""
    threads: int = Field(default=0, ge=0, le=256)
    """CPU threads for a network; 0 is one a core for the detector, and one for a classifier."""
