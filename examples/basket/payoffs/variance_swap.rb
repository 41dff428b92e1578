# Realised variance, up to a cap, less the strike's square. Both are given as volatilities.
ASSET = input(:asset, Integer, 0)
STRIKE = input(:strike, Float)
CAP = input(:cap, Float, 2.5 * STRIKE)

payoff do |path|
  last = path.dates - 1
  squares = (1..last).sum do |date|
    change = Math.log(path.spot(date, ASSET) / path.spot(date - 1, ASSET))
    change * change
  end
  variance = squares / (path.time(last) - path.time(0))
  path.pay(last, [variance, CAP * CAP].min - STRIKE * STRIKE)
end
