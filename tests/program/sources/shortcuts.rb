# What the compiler and the heap take shortcuts through, and the changes that must end each shortcut.
class Cell
  attr_accessor :value, :before, :after, :visits

  def initialize(value)
    @value, @before, @after, @visits = value, 0, 0, 0
  end

  # `other` is itself in one cell of three.
  def look(cells, other)
    @before = other.visits
    3.times do
      @after += other.visits + cells[-1 - @value % 5].value
      @visits += 1
    end
  end
end

def values_at_random(cells) = (0...40).pmap { |i| cells[i * 7 % cells.size - i % 2 * cells.size].value }

# In row order, then written, grown and cut.
cells = Array.pnew(21) { |i| Cell.new(3 * i) }
output :born, values_at_random(cells)
cells.peach { |cell| cell.look(cells, cell.value % 9 == 0 ? cell : cells[0]) }
output :looks, cells.map { |cell| [cell.before, cell.after] }
cells[4], cells[11] = cells[11], cells[4]
output :swapped, values_at_random(cells)
made = Array.new(9) { |i| Cell.new(-i) }
made.peach { |cell| cell.value -= 1 }
output :checked, values_at_random(made)
made << cells[2]
output :grown, values_at_random(made)
mixed = (0...9).pmap { |i| i == 4 ? cells[0] : Cell.new(100 + i) }
output :not_all_born, values_at_random(mixed)

# A stored Range shares a cell between its ends, of which the last has all 32 bits of the low half.
class Window
  attr_accessor :days

  def initialize(days)
    @days = days
  end

  def ends = [@days.min, @days.max]
end

windows = Array.pnew(9) { |i| Window.new((i - 9)..(i - 4)) }
output :born_windows, windows.map(&:ends)
windows.peach { |window| window.days = (-2**31)..(window.days.first - 1) }
output :moved_windows, windows.map(&:ends)
output :scratch_windows, (0...9).pmap { |i| [0..i, -7..-i / 2][i % 2].size }

# An array that one turn of a loop leaves for a later one, through many collections.
kept = [0]
sums = []
6.times do |turn|
  litter = Array.pnew(140_000) { |i| i + turn }
  sums << kept[-1] + litter[0]
  kept = litter if turn % 3 == 0
end
output :sums, sums

# Lanes divide and round by way of doubles, up to a size.
SIZES = [0, 1, 7, 2**31, 2**32 + 5, 2**51 - 1, 2**51, 2**52 + 1, 2**53 + 1, 2**62 + 3]
WHOLES = SIZES + SIZES.map { |size| -size }
LENGTHS = [0.0, 0.5, 1.5, 2.0**31 + 0.25, 2.0**51 - 0.25, 2.0**51 + 0.5, 2.0**62]
REALS = LENGTHS + LENGTHS.map { |length| -length }
def quotient(k) = WHOLES[k / 20] / (WHOLES[k % 20] == 0 ? 3 : WHOLES[k % 20])
def remainder(k) = WHOLES[k / 20] % (WHOLES[k % 20] == 0 ? 3 : WHOLES[k % 20])
def rounded(k) = [REALS[k / 4].floor, REALS[k / 4].ceil, REALS[k / 4].round, REALS[k / 4].to_i][k % 4]
output :quotients, (0...400).pmap { |k| quotient(k) }
output :remainders, (0...400).pmap { |k| remainder(k) }
output :rounded, (0...4 * REALS.size).pmap { |k| rounded(k) }
output :floats, WHOLES.pmap(&:to_f)
