spot = input(:spot, Float)
strike = input(:strike, Float)
rate = input(:rate, Float)
volatility = input(:volatility, Float)
maturity = input(:maturity, Float)

deviation = volatility * Math.sqrt(maturity)
forward = spot * Math.exp(rate * maturity)
payoff = (0...input(:paths, Integer)).pmean do
  [forward * Math.exp(deviation * randn - deviation**2 / 2) - strike, 0.0].max
end
output(:price, Math.exp(-rate * maturity) * payoff.mean)
