# A European call under Heston's stochastic volatility, by Euler steps with full truncation.
spot = input(:spot, Float)
strike = input(:strike, Float)
rate = input(:rate, Float)
maturity = input(:maturity, Float)
first_variance = input(:variance, Float)
long_variance = input(:long_variance, Float)
reversion = input(:reversion, Float)
vol_of_variance = input(:vol_of_variance, Float)
correlation = input(:correlation, Float)
steps = input(:steps, Integer)

dt = maturity / steps
apart = Math.sqrt(1 - correlation**2)
payoff = (0...input(:paths, Integer)).pmean do
  growth = 0.0
  variance = first_variance
  steps.times do
    positive = [variance, 0.0].max
    deviation = Math.sqrt(positive * dt)
    shock = randn
    growth += (rate - positive / 2) * dt + deviation * (correlation * shock + apart * randn)
    variance += reversion * (long_variance - positive) * dt + vol_of_variance * deviation * shock
  end
  [spot * Math.exp(growth) - strike, 0.0].max
end

discount = Math.exp(-rate * maturity)
output(:price, discount * payoff.mean)
output(:price_stderr, discount * payoff.stderr)
