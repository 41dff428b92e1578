# Births, a space, grids, a contest and a join.
class Ant
  attr_reader :number, :x, :y, :load

  def initialize(number)
    @number, @x, @y, @load = number, rand(0.0...20), rand(0.0...9), 0
  end

  def carry(more)
    @load = (3 * @load + more) % 1009
  end
end

ants = Array.pnew(150) { |number| Ant.new(number) }
ants = ants.pmap { |ant| ant.load > 0 ? nil : ant } # the same ants, in an array that the device must check
yard = ants.pspace(20, 9, 1.5, :torus) { |ant| [ant.x, ant.y] }
fights = ants.pclaim { |ant| yard.nearest(ant.x, ant.y, 1.5) { |other| other != ant } }
ants.pjoin(ants.pselect { |ant| fights.taken?(ant) }, :number) { |ant, _| ant.carry(fights.prize(ant) ? ant.number : 1) }
output :load, ants.sum { |ant| ant.load * ant.number }
crowds = [1, 5].map do |cells| # a dense grid and a sparse one
  board = ants.pgrid(20 * cells, 9 * cells, :box) { |ant| [(ant.x * cells).floor, (ant.y * cells).floor] }
  ants.psum { |ant| ant.number * board.at((ant.x * cells).floor, ant.number % 9).size }
end
output :crowds, crowds[0] * 1000000 + crowds[1]
