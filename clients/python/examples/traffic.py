"""Ten minutes in the rain on a ring of four streets."""

import pandas as pd

import throng

links = pd.DataFrame(
    {
        "from_node_id": ["N", "E", "S", "W"],
        "to_node_id": ["E", "S", "W", "N"],
        "length": [0.5, 0.3, 0.5, 0.3],
        "free_speed": [45, 25, 45, 25],
    }
)
spec = {
    "kind": "traffic",
    "params": {"links": links, "cars": 200, "pedestrians": 500, "ticks": 600, "weather": "rain"},
}

with throng.local() as client:
    result = client.run(spec)
    print(f"cars average {result.summary['car_mean_mph']:.1f} mph")
    print(result.series("streets"))
