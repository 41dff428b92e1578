# Every kind of section, small enough for an interpreter.
class Cell
  attr_reader :value, :seen_self, :seen_left, :noise
  attr_accessor :left, :me

  def initialize(value)
    @value = value
    @seen_self = 0
    @seen_left = 0
    @noise = 0.0
    @left = self
    @me = self
  end

  def step
    @value += 100
    @seen_self = @me.value
    @seen_left = @left.value
  end
end

class Noisy < Cell
  def step
    super()
    @noise += randn
  end
end

def histogram_peak(bins, draws)
  draws.times { bins[rand(bins.size)] += 1 }
  bins.max
end

count = input(:count, Integer)
cells = Array.new(count) { |i| i % 3 == 1 ? Noisy.new(i) : Cell.new(i) }
cells.each_with_index { |cell, i| cell.left = cells[i - 1] }
cells.peach(2, &:step)
record(:cells, value: cells.map(&:value), seen_self: cells.map(&:seen_self), seen_left: cells.map(&:seen_left),
               noise: cells.map(&:noise))

output(:fused, Array.pnew(count) { |i| histogram_peak(Array.new(i % 5 + 1, 0), 6) }.pmap { |x| x + rand }.pmax)
output(:odd, cells.pselect { |cell| cell.value.odd? }.map(&:value))
output(:groups, (0...count).pgroup { |i| -(i % 3) * 1000 }.map(&:sum))
output(:pairing, (1..7).preduce { |a, b| 10 * a - b })
estimate = (1..count).pmean { |i| i + rand }
output(:estimate, [estimate.mean, estimate.stderr])
output(:next_draw, rand)
