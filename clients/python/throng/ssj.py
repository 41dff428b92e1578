"""Throng's households as a block of a sequence-jacobian model. Needs the extra `ssj`."""

import copy
import warnings
from collections.abc import Mapping
from typing import Any

from sequence_jacobian import ImpulseDict, JacobianDict, SteadyStateDict  # type: ignore[import-untyped]
from sequence_jacobian.blocks.block import Block  # type: ignore[import-untyped]
from sequence_jacobian.utilities.ordered_set import OrderedSet  # type: ignore[import-untyped]

from .client import Client
from .errors import Fault, JobFailed, ResultWarning, SpecError
from .result import Result
from .specs import Spec

Params = dict[str, Any]

# From sequence-jacobian's usual names to Throng's.
PRICES = {"r": "rate", "w": "wage", "Transfer": "transfer"}
SHOCKS = PRICES | {"beta": "discount_factor"}
OUTPUTS = {"A": "assets", "C": "consumption"}
LABOR_OUTPUTS = {"N": "hours", "NE": "labor"}


class Households(Block):  # type: ignore[misc]
    """The households of an `economy` spec whose market is "none".

    The inputs are r, w, Transfer and beta, and the outputs A and C. With `labor` there is also the input
    vphi, the disutility of work, and the outputs N and NE. With `types`, beta is their mean, and moves each.

    The spec is solved once, with any `calibrate` that it has. `calibration` holds the resulting inputs.
    """

    def __init__(self, client: Client, spec: Spec, name: str = "households") -> None:
        super().__init__()
        self.name = name
        self._client = client
        self._spec = client.validate(spec)["spec"]
        params = self._spec["params"]
        if params["market"] != "none":
            raise SpecError([Fault('must be "none", since the model sets the prices', "/params/market")])

        params.pop("jacobians", None)
        result = client.run(self._spec, progress=False)
        goals = params.pop("calibrate", [])
        for goal, value in zip(goals, result.summary.get("calibrated", []), strict=True):
            set_member(params, goal["parameter"], value)

        self._chosen = result.chosen
        self._outputs = OUTPUTS | (LABOR_OUTPUTS if "labor" in params else {})
        self.calibration = read_inputs(params)
        self.inputs = OrderedSet(self.calibration)
        self.outputs = OrderedSet(self._outputs)

    def __repr__(self) -> str:
        return f"<Households {self.name!r} on {self._client.url}>"

    def __deepcopy__(self, _memo: object) -> "Households":
        """remap() and rename() copy a block. The copies share the client."""
        return copy.copy(self)

    def _steady_state(self, calibration: Mapping[str, float]) -> SteadyStateDict:
        summary = self._solve(calibration).summary
        return SteadyStateDict({**calibration, **{name: summary[own] for name, own in self._outputs.items()}})

    def _jacobian(self, ss: SteadyStateDict, inputs: OrderedSet, outputs: OrderedSet, T: int) -> JacobianDict:
        causes = [name for name in inputs if name in self.calibration]
        if "vphi" in causes:
            raise NotImplementedError(f"vphi cannot vary over time; only {', '.join(SHOCKS)} can")
        if not causes or not outputs:
            return JacobianDict({}, name=self.name)

        jacobians = self._solve(ss, jacobians={"periods": T}).jacobians()
        matrices = {
            output: {cause: jacobians[self._outputs[output]][SHOCKS[cause]] for cause in causes}
            for output in outputs
        }
        return JacobianDict(matrices, name=self.name, T=T)

    def _impulse_linear(
        self, ss: SteadyStateDict, inputs: ImpulseDict, outputs: OrderedSet, Js: Mapping[str, JacobianDict]
    ) -> ImpulseDict:
        """The arguments have the block's own names, and any saved Jacobian has the model's."""
        saved = self.jacobian(self.M @ ss, self.M @ list(inputs), self.M @ outputs, inputs.T, Js)
        return ImpulseDict((self.M.inv @ saved).apply(inputs))[list(outputs)]

    def _impulse_nonlinear(self, *_arguments: object) -> ImpulseDict:
        raise NotImplementedError("Throng's block gives steady states and linear responses only")

    def _solve(self, inputs: Mapping[str, float], **more_params: object) -> Result:
        """Keeps the last grid while it serves, since a root finder needs outputs that do not jump."""
        params = with_inputs(self._spec["params"], inputs) | more_params
        held = copy.deepcopy(params)
        for setting, value in self._chosen.items():
            set_member(held, setting, value)

        with warnings.catch_warnings():
            warnings.simplefilter("error", ResultWarning)
            try:
                return self._run(held)
            except (ResultWarning, ValueError):
                pass
        result = self._run(params)
        self._chosen = result.chosen
        return result

    def _run(self, params: Params) -> Result:
        """sequence-jacobian's solvers take a ValueError as the sign to try a shorter step."""
        try:
            return self._client.run(self._spec | {"params": params}, progress=False)
        except (SpecError, JobFailed) as error:
            raise ValueError(str(error)) from error


def set_member(params: Params, dotted_name: str, value: float) -> None:
    *steps, last = dotted_name.split(".")
    holder: Any = params
    for step in steps:
        holder = holder[int(step)] if isinstance(holder, list) else holder.setdefault(step, {})
    holder[int(last) if isinstance(holder, list) else last] = value


def mean_discount_factor(params: Params) -> float:
    types = params.get("types", [{"share": 1}])
    return float(
        sum(kind["share"] * kind.get("discount_factor", params["discount_factor"]) for kind in types)
    )


def read_inputs(params: Params) -> dict[str, float]:
    inputs = {name: params["prices"][own] for name, own in PRICES.items()}
    inputs["beta"] = mean_discount_factor(params)
    if "labor" in params:
        inputs["vphi"] = params["labor"]["disutility"]
    return inputs


def with_inputs(params: Params, inputs: Mapping[str, float]) -> Params:
    changed = copy.deepcopy(params)
    changed["prices"].update({own: inputs[name] for name, own in PRICES.items()})
    if "labor" in params:
        changed["labor"]["disutility"] = inputs["vphi"]

    patience = inputs["beta"] - mean_discount_factor(params)
    for kind in changed.get("types", []):
        kind["discount_factor"] = kind.get("discount_factor", params["discount_factor"]) + patience
    if "types" not in params:
        changed["discount_factor"] = inputs["beta"]
    return changed
