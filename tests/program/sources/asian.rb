# A call on the average of a year's fixings, with a volatility for each.
SPOT = input(:spot, Float)
STRIKE = input(:strike, Float)
RATE = input(:rate, Float)
VOLATILITIES = input(:volatilities, [Float])
STEP = 1.0 / VOLATILITIES.size

call = (0...input(:paths, Integer)).pmean do
  level = SPOT
  fixings = VOLATILITIES.sum do |volatility|
    level *= Math.exp((RATE - volatility**2 / 2) * STEP + volatility * Math.sqrt(STEP) * randn)
  end
  [fixings * STEP - STRIKE, 0.0].max
end
output(:price, Math.exp(-RATE) * call.mean)
