# An Asian call under Black and Scholes's model.
spot = input(:spot, Float)
deviation = input(:volatility, Float) / 8
call = (0...2**21).pmean do
  price = spot
  total = 0.0
  64.times do
    price *= Math.exp(deviation * randn - deviation * deviation / 2)
    total += price
  end
  [total / 64 - 100, 0.0].max
end
output(:price, call.mean)
