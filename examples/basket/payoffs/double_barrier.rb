# A call that is void if the spot is outside a corridor on any date.
ASSET = input(:asset, Integer, 0)
STRIKE = input(:strike, Float)
LOW = input(:low, Float)
HIGH = input(:high, Float)

payoff do |path|
  last = path.dates - 1
  alive = 1.0
  path.dates.times do |date|
    spot = path.spot(date, ASSET)
    alive *= above(spot, LOW) - above(spot, HIGH)
  end
  path.pay(last, alive * [path.spot(last, ASSET) - STRIKE, 0.0].max)
end
