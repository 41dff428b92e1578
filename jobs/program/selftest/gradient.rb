# A tape with a loop, a branch and scratch, and a mean that depends on another.
spot = input(:spot, Float)
volatility = input(:volatility, Float)
level = (0...300).pmean { spot * Math.exp(volatility * randn) }.mean
payoff = (0...300).pmean do
  prices = Array.new(2, spot)
  6.times do |step|
    shock = volatility * randn
    prices[step % 2] *= shock > 0 ? Math.exp(shock) : 1 / Math.sqrt(1 - shock)
  end
  [prices.max - level, 0.0].max**2
end
output(:price, payoff.mean)
