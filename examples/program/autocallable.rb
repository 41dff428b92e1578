# An autocallable note on the worse of two shares, for a notional of 100.
#
# At each date the note is repaid with its coupons so far if the worse share is above the call level.
# At maturity it is repaid in full, unless that share is below the barrier; then it falls with the share.
#
# A pathwise derivative misses a jump, so each level is tested with `above`, whose derivative Throng works out.
# A path carries the share of the note that is still alive.
SPOTS = input(:spots, [Float])
STRIKES = input(:initial_levels, [Float])
VOLATILITIES = input(:volatilities, [Float])
CORRELATION = input(:correlation, Float)
RATE = input(:rate, Float)
COUPON = input(:coupon_a_year, Float)
CALL_LEVEL = input(:call_level, Float)
BARRIER = input(:barrier, Float)
DATES = input(:dates_in_years, [Float])

def growth(share, years, shock)
  volatility = VOLATILITIES[share]
  Math.exp((RATE - volatility**2 / 2) * years + volatility * Math.sqrt(years) * shock)
end

note = (0...input(:paths, Integer)).pmean do
  first = SPOTS[0] / STRIKES[0]
  second = SPOTS[1] / STRIKES[1]
  now = 0.0
  alive = 1.0
  paid = 0.0
  DATES.each do |date|
    shock = randn
    first *= growth(0, date - now, shock)
    second *= growth(1, date - now, CORRELATION * shock + Math.sqrt(1 - CORRELATION**2) * randn)
    now = date

    called = alive * above([first, second].min, CALL_LEVEL)
    paid += called * (1 + COUPON * now) * Math.exp(-RATE * now)
    alive -= called
  end

  worse = [first, second].min
  safe = above(worse, BARRIER)
  paid + alive * (safe + (1 - safe) * worse) * Math.exp(-RATE * now)
end

output(:price, 100 * note.mean)
output(:price_stderr, 100 * note.stderr)
