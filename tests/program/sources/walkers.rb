# Traders who act one at a time, in a new order each tick: each takes a step, and gives a coin to another on its cell.
SIDE = input(:side, Integer)
CELLS = Array.new(SIDE * SIDE) { [] }

class Trader
  attr_accessor :coins

  def initialize
    @x, @y, @coins = rand(SIDE), rand(SIDE), 1
    cell << self
  end

  def cell = CELLS[@y * SIDE + @x]

  def step
    cell[cell.index(self)] = cell.last
    cell.pop
    @x, @y = (@x + rand(-1..1)) % SIDE, (@y + rand(-1..1)) % SIDE
    other = cell.sample
    cell << self
    return unless other && @coins > 0

    other.coins += 1
    @coins -= 1
  end
end

traders = Array.new(input(:traders, Integer)) { Trader.new }
input(:ticks, Integer).times { traders.shuffle.each(&:step) }
output :figure, traders.count { |trader| trader.coins == 0 }.to_f / traders.size
