# A note on the worst performer. It ends early, at par, once that is back at the call level.
# A missed coupon is remembered, and paid with the next one. Below the protection, capital is lost.
INITIAL = input(:initial, [Float])
CALL_LEVEL = input(:call_level, Float, 1.0)
COUPON = input(:coupon, Float)
COUPON_LEVEL = input(:coupon_level, Float)
PROTECTION = input(:protection, Float)

def worst_on(path, date)
  worst = Float::INFINITY
  path.assets.times { |asset| worst = [worst, path.spot(date, asset) / INITIAL[asset]].min }
  worst
end

payoff do |path|
  last = path.dates - 1
  outstanding = 1.0
  arrears = 0.0
  path.dates.times do |date|
    worst = worst_on(path, date)
    earns = above(worst, COUPON_LEVEL)
    path.pay(date, outstanding * earns * (arrears + COUPON))
    arrears = (1 - earns) * (arrears + COUPON)

    if date < last
      ends = above(worst, CALL_LEVEL)
      path.pay(date, outstanding * ends)
      outstanding *= 1 - ends
    else
      safe = above(worst, PROTECTION)
      path.pay(date, outstanding * (safe + (1 - safe) * worst))
    end
  end
end
