"""Specs for tests of the clients, which care little what a job computes."""


def quick_job(name=None, **params):
    """Ends in milliseconds."""
    small = {
        "discount_factor": 0.5,
        "borrowing_limit": 0.1,
        "income": {"states": 2, "persistence": 0},
        "grid": {"points": 16, "max_assets": 2},
    }
    return {"kind": "economy", "params": small | params} | ({"name": name} if name else {})


def endless_job(name=None):
    """Logs its first stages, then runs until it is cancelled."""
    return quick_job(name, simulation={"method": "agents", "agents": 1e6, "periods": 1e6})


def option_job(**params):
    call = {"assets": [{"spot": 100, "volatility": 0.2}], "instruments": [{"strike": 100, "maturity": 1}]}
    return {"kind": "basket", "params": call | {"paths": 4096} | params}


def program_job(source, **params):
    return {"kind": "program", "params": {"source": source, **params}}


def ratio_job(divisor, series="ratios"):
    """Warns when the divisor is 0."""
    source = f"d = input(:divisor, Float)\nrecord(:{series}, ratio: 1 / d)\noutput(:divisor, d)"
    return program_job(source, inputs={"divisor": divisor})


def town_job(side):
    """A square of lots, of which those below the diagonal are red and the rest blue."""
    source = f"""
    lots = (0...{side * side}).map {{ |i| i }}
    colours = lots.map {{ |i| i % {side} > i / {side} ? :red : :blue }}
    record(:town, x: lots.map {{ |i| i % {side} }}, y: lots.map {{ |i| i / {side} }}, colour: colours)
    """
    return program_job(source)


def herd_job():
    """A wolf crosses a field twice as wide as it is high, between sheep at its corners."""
    source = """
    (1..3).each do |t|
      record(:herd, tick: t, x: [0.5, 20.5, 5.0 * t], y: [0.25, 10.25, 5.3], species: [:sheep, :sheep, :wolf])
      record(:counts, tick: t, species: [:sheep, :wolf], count: [10 - t, t])
    end
    """
    return program_job(source)


def stressed_job():
    """Its stresses' names differ only at their ends."""
    return {
        "kind": "annuity",
        "params": {
            "policies": [{"age": 70, "account_value": 100}],
            "scenarios": {"count": 16},
            "greeks": ["rho"],
            "stresses": [
                {"name": "Interest rates +100bp", "rate": 0.01},
                {"name": "Interest rates, parallel, +10bp", "rate": 0.001},
            ],
        },
    }
