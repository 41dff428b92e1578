# A call whose strike is the mean of its fixings.
ASSET = input(:asset, Integer, 0)

payoff do |path|
  last = path.dates - 1
  mean = (0..last).sum { |date| path.spot(date, ASSET) } / path.dates
  path.pay(last, [path.spot(last, ASSET) - mean, 0.0].max)
end
