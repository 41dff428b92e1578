# How far Heston's model is from a table of option prices. calibrate.py makes that distance small.
SPOT = input(:spot, Float)
RATE = input(:rate, Float)
FIRST_VARIANCE = input(:variance, Float)
LONG_VARIANCE = input(:long_variance, Float)
REVERSION = input(:reversion, Float)
VOL_OF_VARIANCE = input(:vol_of_variance, Float)
CORRELATION = input(:correlation, Float)
STEPS = input(:steps, Integer)
APART = Math.sqrt(1 - CORRELATION**2)

# The next variance is lognormal, with the mean and variance of an Euler step, and so stays above zero. At zero
# its root has no derivative, and the distance would be too rough for a search by gradients.
def final_spot(maturity)
  dt = maturity / STEPS
  growth = 0.0
  variance = FIRST_VARIANCE
  STEPS.times do
    shock = randn
    growth += (RATE - variance / 2) * dt + Math.sqrt(variance * dt) * (CORRELATION * shock + APART * randn)
    mean = variance + REVERSION * (LONG_VARIANCE - variance) * dt
    spread = Math.log(1 + VOL_OF_VARIANCE**2 * variance * dt / mean**2)
    variance = mean * Math.exp(Math.sqrt(spread) * shock - spread / 2)
  end
  SPOT * Math.exp(growth)
end

def model_price(quote)
  sign = quote.type == :call ? 1 : -1
  payoff = (0...input(:paths, Integer)).pmean { [sign * (final_spot(quote.maturity) - quote.strike), 0.0].max }
  Math.exp(-RATE * quote.maturity) * payoff.mean
end

quotes = table(:quotes, type: Symbol, maturity: Float, strike: Float, price: Float)
raise "a quote's type must be call or put" unless quotes.all? { |quote| quote.type == :call || quote.type == :put }

squares = quotes.sum do |quote|
  model = model_price(quote)
  record(:fit, maturity: quote.maturity, strike: quote.strike, quoted: quote.price, model: model)
  (model / quote.price - 1)**2
end
output(:mean_squared_error, squares / quotes.size)
