# The right to buy at the lowest fixing. A live trade gives the lowest so far.
ASSET = input(:asset, Integer, 0)
LOWEST = input(:lowest, Float)

payoff do |path|
  last = path.dates - 1
  lowest = LOWEST
  path.dates.times { |date| lowest = [lowest, path.spot(date, ASSET)].min }
  path.pay(last, path.spot(last, ASSET) - lowest)
end
