# Every built-in payoff, as a script. FIXES and WATCHES say what happens on each date.
WEIGHTS = input(:weights, [Float])
UNDERLYING = input(:underlying, Symbol)
PAYOFF = input(:payoff, Symbol)
BARRIER = input(:barrier, Symbol, :none)
PAST = input(:past, [Float], [])
FIXES = input(:fixes, [Integer])
WATCHES = input(:watches, [Integer])
STRIKE = input(:strike, Float)
LEVEL = input(:level, Float, 0)
RAMPS = input(:ramps, [Float])
REBATE = input(:rebate, [Float])
SHARE = 1.0 / (PAST.size + FIXES.sum)
OFFSET = SHARE * PAST.sum - STRIKE

def step(distance, width)
  width > 0 ? (0.5 + distance / width).clamp(0.0, 1.0) : above(distance, 0.0)
end

def underlying(path, date)
  return (0...path.assets).sum { |a| WEIGHTS[a] * path.spot(date, a) } if UNDERLYING == :basket

  side = UNDERLYING == :best_of ? 1.0 : -1.0
  best = -Float::INFINITY
  path.assets.times { |a| best = [best, side * WEIGHTS[a] * path.spot(date, a)].max if WEIGHTS[a] != 0 }
  side * best
end

payoff do |path|
  last = path.dates - 1
  knocks_in = BARRIER == :up_in || BARRIER == :down_in
  safe_side = BARRIER == :down_in || BARRIER == :down_out ? 1.0 : -1.0
  money = OFFSET
  alive = 1.0
  path.dates.times do |date|
    value = underlying(path, date)
    money += SHARE * value if FIXES[date] == 1
    next if WATCHES[date] == 0

    survives = step(safe_side * (value - LEVEL), RAMPS[1])
    path.pay(date, alive * (1 - survives) * REBATE[0]) unless knocks_in
    alive *= survives
  end
  money = -money if PAYOFF == :put || PAYOFF == :digital_put
  plain = PAYOFF == :call || PAYOFF == :put ? [money, 0.0].max : step(money, RAMPS[0])
  path.pay(last, knocks_in ? (1 - alive) * plain + alive * REBATE[0] : alive * plain)
end
