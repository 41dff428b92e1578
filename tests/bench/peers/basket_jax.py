"""A basket call under splined local volatility, and its gradient unless the adjoint is "none", in JAX.

Takes a resolved spec with one call, flat rates, one correlation, and inline surfaces on a common grid. Prints
the price, each asset's vega, and the seconds that the compiled function took on every core.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from scipy.interpolate import CubicSpline

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
CHUNK = 64  # paths in one call: few enough for the tape to stay in cache


def read_inputs(params):
    assets, call = params["assets"], params["instruments"][0]
    surfaces = [asset["local_volatility"] for asset in assets]
    return {
        "spots": np.array([float(asset["spot"]) for asset in assets]),
        "dividends": np.array([float(asset["dividend"]) for asset in assets]),
        "rate": float(params["rate"]),
        "correlation": params["correlation"] + (1 - params["correlation"]) * np.eye(len(assets)),
        "strike": float(call["strike"]),
        "weights": np.array(call["weights"]),
        "nodes": np.array(
            [[[row[key] for key in row if key != "time"] for row in rows] for rows in surfaces]
        ),
    }


def make_pricer(params):
    rows = params["assets"][0]["local_volatility"]
    knots = jnp.log(jnp.array([float(key) for key in rows[0] if key != "time"]))
    maturity = params["instruments"][0]["maturity"]
    steps = round(maturity * params["steps_per_year"])
    h = maturity / steps
    times = [row["time"] for row in rows]
    in_time = np.array([np.interp(h * np.arange(steps), times, unit) for unit in np.eye(len(rows))])
    in_spot = CubicSpline(knots, np.eye(len(knots)), bc_type="natural").c
    n = len(params["assets"])
    first_cells = (len(knots) - 1) * np.arange(n, dtype=np.int32)[:, None]

    def price(inputs, key):
        cubics = jnp.einsum("atk,ts,pck->sacp", inputs["nodes"], in_time, in_spot).reshape(steps, -1, 4)
        factor = jnp.linalg.cholesky(inputs["correlation"])
        shocks = factor * h**0.5 @ jax.random.normal(key, (steps, n, CHUNK))
        drift = (inputs["rate"] - inputs["dividends"][:, None]) * h

        @jax.checkpoint
        def advance(x, step):
            cubic, shock = step
            near = jnp.clip(x, knots[0], knots[-1])
            cell = sum((near >= knot).astype(jnp.int32) for knot in knots[1:-1])
            c = cubic.at[first_cells + cell].get(mode="promise_in_bounds")
            d = near - knots.at[cell].get(mode="promise_in_bounds")
            s = jnp.maximum(((c[..., 0] * d + c[..., 1]) * d + c[..., 2]) * d + c[..., 3], 0)
            return x + drift + s * (shock - s * h / 2), None

        start = jnp.tile(jnp.log(inputs["spots"])[:, None], CHUNK)
        x, _ = jax.lax.scan(advance, start, (cubics, shocks))
        payoffs = jnp.maximum(inputs["weights"] @ jnp.exp(x) - inputs["strike"], 0)
        return jnp.exp(-inputs["rate"] * maturity) * payoffs.mean()

    return price


def main():
    params = json.loads(Path(sys.argv[1]).read_text())["params"]
    inputs, price = jax.device_put(read_inputs(params)), make_pricer(params)
    with_greeks = params["adjoint"] != "none"
    compiled = jax.jit(jax.value_and_grad(price) if with_greeks else price)
    keys = list(jax.random.split(jax.random.key(1), params["paths"] // CHUNK))

    def run_chunk(key):
        return jax.device_get(compiled(inputs, key))

    run_chunk(keys[0])
    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        chunks = list(pool.map(run_chunk, keys))
    seconds = time.perf_counter() - start

    mean = jax.tree.map(lambda *values: np.mean(values, axis=0), *chunks)
    found = {"price": mean[0] if with_greeks else mean, "seconds": seconds}
    if with_greeks:
        found["vega"] = list(mean[1]["nodes"].sum(axis=(1, 2)))
    print(json.dumps(found))


if __name__ == "__main__":
    main()
