# A little of every construct of sequential code.
class Shape
  SCALE = 1
  attr_reader :width
  attr_accessor :inner

  def initialize(width, height)
    @width = width; @height = height
    @inner = nil
  end

  def area
    @width * @height * factor
  end

  def factor
    SCALE
  end

  def grow!(by)
    @width += by
    self
  end
end

class Square < Shape
  def initialize(side)
    super(side, side)
  end
end

class Doubled < Square
  def factor
    2 * super()
  end
end

def twice(x)
  x + x
end

def collatz(n)
  steps = 0
  until n == 1
    n = if n.even? then n / 2 else 3 * n + 1 end
    steps += 1
  end
  steps
end

def first_above(values, floor)
  values.each { |value| return value if value > floor }
  -1
end

shapes = [Shape.new(2, 3), Square.new(4), Doubled.new(4)]
output(:areas, shapes.map(&:area))
output(:kinds, shapes.map { |shape| [shape.is_a?(Square), shape.is_a?(Doubled), shape.inner.nil?] })
output(:collatz, collatz(27))
output(:by_argument_type, [twice(2) == 4, twice(0.25) == 0.5])
output(:early_return, [first_above([1, 5, 9], 4), first_above([1], 4)])

shapes[0].inner = shapes[1]
shapes[0].inner.grow!(1).grow!(2)
output(:objects_are_references, shapes[1].width)

rows = Array.new(2, [0])
rows[0][0] += 7
output(:arrays_are_references, rows)
rows[1] << 8
output(:an_output_is_a_copy, rows)

later = []
3.times { later << 0.5 }
output(:typed_by_later_use, later.sum)

x = 10
[1, 2].each { |x| later << x.to_f }
i = 0
for i in 1..3 do x += i end
output(:scopes, [x, i])

growing = [1]
growing.each { |n| growing << 2 * n if n < 9 }
output(:walks_what_is_added, growing)

odd = []
n = 0
while true
  n += 1
  next unless n.odd?
  break if n > 7
  odd << n
end
output(:jumps, odd)

words = [:pear, :fig, :apple, :fig]
output(:sorted, words.sort_by { |word| word })
output(:stable, (0..5).sort_by { |k| k % 2 })
output(:shuffled, (1..8).shuffle)
output(:chained, (1..10)
  .select { |k| k % 3 == 1 } # a comment within
  .map { |k| next 0 if k == 4; k *
                               k })
output(:searches, [odd.any? { |k| k > 6 }, odd.all? { |k| k > 6 }, odd.empty?])
output(:extremes, [odd.min, odd.max, odd.count])
words.each_with_index do |word, place|
  record(:words, word: word, place: place, is_fig: word == :fig, weight: place / 2.0)
end
record(:words, place: [8, 9], word: :plum, is_fig: false, weight: 0.0)
