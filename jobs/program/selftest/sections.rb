# Objects of two classes that read one another, in a number that fills no vector; then each function of Math.
class Walker
  attr_reader :place, :kind

  def initialize(kind)
    @kind = kind
    @place = rand
  end

  def move(other)
    @place = (@place + other.place) / 2 + stride
  end

  def stride
    randn / 2
  end
end

class Leaper < Walker
  def stride
    leaps = 0
    while leaps < 5
      break if rand(3) == 0

      leaps += 1
    end
    leaps * 0.25
  end
end

walkers = Array.new(77) { |i| i % 3 == 0 ? Leaper.new(i % 5) : Walker.new(i % 7) }
walkers.peach(3) { |walker| walker.move(walkers[walker.kind]) }
values = walkers.pmap do |walker|
  x = walker.place
  terms = [Math.exp(x), Math.log(1 + x * x), Math.sin(x), Math.cos(x), Math.tanh(x), Math.erf(x),
           Math.erfc(x), Math.atan2(x, 2.0), Math.sqrt(x.abs), x.abs**1.5, x % 0.75, x.floor.to_f]
  total = 0.0
  terms.each_with_index { |term, i| total += term / (i + 1) }
  total
end
output(:sum, values.psum)
output(:largest, values.pmax)
output(:tree, values.preduce { |a, b| 0.75 * a + 0.5 * b })
output(:kinds, walkers.ptally(7, &:kind))
