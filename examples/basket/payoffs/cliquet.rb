# The sum of the periods' returns, each within a floor and a cap, and at least a minimum in all.
ASSET = input(:asset, Integer, 0)
FLOOR = input(:floor, Float)
CAP = input(:cap, Float)
MINIMUM = input(:minimum, Float, 0.0)

payoff do |path|
  last = path.dates - 1
  earned = (1..last).sum do |date|
    (path.spot(date, ASSET) / path.spot(date - 1, ASSET) - 1).clamp(FLOOR, CAP)
  end
  path.pay(last, [earned, MINIMUM].max)
end
