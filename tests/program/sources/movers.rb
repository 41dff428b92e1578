# Holds a few ants in every way that there is, while thousands are born and die around them.
class Ant
  attr_accessor :n, :mate, :seen

  def initialize(n, mate)
    @n, @mate, @seen = n, mate, 0
  end

  def x = (@n * 7 % 40).to_f
  def y = (@n * 3 % 10).to_f
end

class Queen < Ant
end

class Nest
  attr_reader :guards

  def initialize(guards)
    @guards = guards
  end
end

def number_of(ant) = ant ? ant.n : -1

def swarm(count) = Array.pnew(17_000) { |i| Ant.new(i, nil) }.pselect { |ant| ant.n % 1000 == count }

ants = swarm(0)
sums = []
for round in 1..4
  ants += ants.pselect { |ant| ant.n % 3 == 0 }.pmap { |ant| Ant.new(ant.n + round, ant) }
  ants = swarm(round) + ants.pselect { |ant| ant.n % 7 != round }
  all = ants + [Queen.new(round, ants.last)]
  all.peach { |ant| ant.seen += 1 }
  favourite = ants[5]
  by_number = { 1 => ants[7], 2 => all.last }
  nest = Nest.new(ants.select { |ant| ant.n.odd? })
  groups = ants.pgroup(3) { |ant| ant.n % 3 }
  yard = ants.pspace(40, 10, 4, :torus) { |ant| [ant.x, ant.y] }
  board = all.pgrid(40, 10, :box) { |ant| [ant.x.to_i, ant.y.to_i] }
  fights = all.pclaim { |ant| ant.n % 4 == 0 ? nil : all.sample }
  nearest = yard.nearest(3.0, 3.0, 4.0)
  chosen = ants.psum(&:n).even? ? ants[1] : ants[2]

  late = []
  3.times { |turn| late = swarm(turn + 5) }

  all.peach { |ant| ant.seen += number_of(fights.prize(ant)) + (fights.taken?(ant) ? 100 : 0) }
  ants.peach { |ant| yard.each_near(ant.x, ant.y, 4.0) { |other| ant.seen += other.n } }
  sums << all.sum { |ant| ant.seen * (ant.n + 1) + number_of(ant.mate) }
  sums << favourite.n << by_number[1].n << number_of(by_number[2].mate) << number_of(nearest) << chosen.n
  sums << nest.guards.sum(&:n) << groups[1].sum(&:n) << all.psum { |ant| board.at(ant.x.to_i, ant.y.to_i).sum(&:n) }
  sums << late.count { |ant| fights.taken?(ant) || !fights.prize(ant).nil? }
end
output :sums, sums
