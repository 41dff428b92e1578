"""A model of your own, in Ruby, whose log is followed as it runs."""

import throng

SOURCE = """
darts = input(:darts, Integer)
hits = 0
for round in 1..5
  hits += Array.pnew(darts) { rand ** 2 + rand ** 2 }.pcount { |square| square < 1.0 }
  estimate = 4.0 * hits / (round * darts)
  progress(:darts, round, (estimate - Math::PI).abs)
  output(:pi, estimate)
end
"""

with throng.local() as client:
    job = client.submit({"kind": "program", "params": {"source": SOURCE, "inputs": {"darts": 1_000_000}}})
    for entry in job.follow():
        print(f"round {entry['iteration']}: off by {entry['residual']:.5f}")
    print("pi is about", job.result().summary["outputs"]["pi"])
