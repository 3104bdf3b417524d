"""Every tracker's settings, with their limits and their explanations."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _split(value: Any) -> Any:
    return value.strip("()[] ").split(",") if isinstance(value, str) else value


def _some_weight(pair: tuple[float, float]) -> tuple[float, float]:
    if sum(pair) <= 0:
        raise ValueError("at least one weight must be above 0")
    return pair


NonNegative = Annotated[float, Field(ge=0, le=1000)]
Pair = Annotated[tuple[NonNegative, NonNegative], BeforeValidator(_split)]
Weights = Annotated[Pair, AfterValidator(_some_weight)]
_THRESHOLDS = (
    "How far (visible, thermal) a winner may lie from its nearest template and still be kept, "
    "in mean distances between the first templates."
)


def _setting(default: Any, title: str, description: str, *, main: bool = False, **limits: Any) -> Any:
    return Field(default, title=title, description=description, json_schema_extra={"main": main}, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class CollaborativeSettings(Settings):
    search_range: float = _setting(
        1.0, "Search range", "Higher follows sudden moves; lower ignores neighbours.", main=True, ge=0.2, le=5
    )
    learning_rate: float = _setting(
        0.026, "Learning rate", "Higher keeps up with a changing look; lower resists drift.", main=True, ge=0, le=0.1
    )
    recovery: bool = _setting(True, "Search when lost", "Sweep the whole picture for a missing target.", main=True)
    weights: Weights | None = _setting(None, "Fixed weights", "Visible and thermal. Unset, they follow reliability.")
    sparse_codes: bool = _setting(True, "Sparse codes", "Check candidates against remembered targets and others.")
    colour: bool = _setting(True, "Colour", "Use the visible camera's colour.")
    camera_motion: bool = _setting(True, "Camera motion", "Carry the box along when the camera pans.")
    movement: bool = _setting(True, "Movement", "Use what differs from the background.")
    shape: bool = _setting(True, "Shape", "Let width and height change separately.")
    outline: bool = _setting(True, "Outline", "Fit the box to the target's outline where it stands out.")
    parallax: bool = _setting(True, "Parallax", "Measure how far the thermal target lies from the visible one.")

    @model_validator(mode="before")
    @classmethod
    def _without_removed(cls, stored: Any) -> Any:
        """Stored settings may name one that no longer exists."""
        return {name: value for name, value in stored.items() if name != "hindsight"}


class ParticleSettings(Settings):
    """What the trackers that draw random candidates share."""

    candidates: int = _setting(200, "Candidates", "Boxes tried in each frame (K).", ge=2, le=2000)
    positives: int = _setting(20, "Target templates", "Samples of the target in the dictionary.", ge=2, le=500)
    negatives: int = _setting(200, "Background templates", "Samples from a ring around the target.", ge=1, le=1000)
    region: int = _setting(32, "Region size", "Side in pixels that each box is resampled to.", ge=4, le=64)
    patch: int = _setting(8, "Patch size", "Side in pixels of the patches that a region is cut into.", ge=2, le=64)
    bins: int = _setting(8, "Grey levels", "Bins in each patch's histogram.", ge=2, le=64)
    layout: NonNegative = _setting(
        0.6, "Layout weight", "Length of the region's coarse pixels beside its histograms; 0 for histograms alone."
    )
    sigma_position: float = _setting(
        0.08, "Search range", "Spread of the candidates, as a share of the target's size.", main=True, gt=0, le=2
    )
    momentum: float = _setting(
        0.8, "Momentum", "Share of the target's velocity that the candidates are moved by; 0 in the paper.", ge=0, le=1
    )
    sigma_scale: float = _setting(0.007, "Scale spread", "Relative change of size per frame.", ge=0, le=0.5)
    sigma_aspect: float = _setting(0.003, "Aspect spread", "Relative change of shape per frame.", ge=0, le=0.5)
    sigma_rotation: float = _setting(0.002, "Rotation spread", "Radians per frame.", ge=0, le=0.5)
    sigma_skew: float = _setting(0.001, "Skew spread", "Shear per frame.", ge=0, le=0.5)
    sparsity: float = _setting(0.001, "Sparsity", "Weight of the sparsity term (lambda).", gt=0, le=100)
    update_thresholds: Pair = _setting((1.5, 0.8), "Update thresholds", _THRESHOLDS)

    @model_validator(mode="after")
    def _patches_tile_the_region(self) -> Self:
        if self.region % self.patch:
            raise ValueError(f"region ({self.region}) must be a multiple of patch ({self.patch})")
        return self


class CsrSettings(ParticleSettings):
    exponent: float = _setting(2.0, "Weight exponent", "Higher values even out the weights (s).", gt=1, le=10)
    rounds: int = _setting(3, "Rounds", "Alternations of codes and weights in each frame.", ge=1, le=50)
    tolerance: float = _setting(1e-15, "Tolerance", "Change of the objective that ends the rounds.", ge=0, le=1000)
    penalty: float = _setting(2.0, "Penalty", "Beta over the largest reconstruction error.", ge=0, le=1000)


class CsrWithoutPenaltySettings(CsrSettings):
    penalty: float = _setting(0.0, "Penalty", "Beta over the largest reconstruction error.", ge=0, le=0)


class FixedCsrSettings(ParticleSettings):
    exponent: float = _setting(2.0, "Weight exponent", "Power of the weights in the objective (s).", gt=1, le=10)
    weights: Weights = _setting((0.5, 0.5), "Fixed weights", "Visible and thermal, used as given.", main=True)


class CcaIsrSettings(ParticleSettings):
    candidates: int = _setting(600, "Candidates", "Boxes tried in each frame.", ge=2, le=2000)
    positives: int = _setting(200, "Target templates", "Samples of the target in the dictionary.", ge=2, le=500)
    negatives: int = _setting(100, "Background templates", "Samples from a ring around the target.", ge=1, le=1000)
    region: int = _setting(16, "Region size", "Side in pixels that each box is resampled to.", ge=4, le=64)
    patch: int = _setting(4, "Patch size", "Side in pixels of the patches that a region is cut into.", ge=2, le=64)
    sigma_scale: float = _setting(0.011, "Scale spread", "Relative change of size per frame.", ge=0, le=0.5)
    update_thresholds: Pair = _setting((2.25, 1.2), "Update thresholds", _THRESHOLDS)
    sparsity: float = _setting(0.1, "Sparsity", "Weight of the sparsity term (lambda 1).", gt=0, le=100)
    correlation: float = _setting(1.0, "Correlation", "Weight of the cameras' agreement (lambda 2).", ge=0, le=1000)
    cca: bool = _setting(True, "Use CCA", "Off gives plain inverse sparse coding, with no projections.")
    subspace: int = _setting(48, "Subspace size", "Columns of the projections.", ge=1, le=512)
    rounds: int = _setting(2, "Rounds", "Alternations of projections and codes in each frame.", ge=2, le=50)
    iterations: int = _setting(3, "Iterations", "Proximal gradient steps in each round.", ge=1, le=1000)
    svm_start: int = _setting(10, "First training", "Frames gathered before the SVM is first trained.", ge=1, le=10**6)
    svm_interval: int = _setting(50, "Retraining", "Frames between trainings of the SVM.", ge=1, le=1000)
    svm_cost: float = _setting(0.01, "SVM cost", "Penalty for a misclassified sample (C).", gt=0, le=1000)
