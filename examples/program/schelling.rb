# Schelling's segregation: households that mind only being a small minority still end up apart.
# The town is a square of lots whose edges wrap round.
SIDE = input(:side, Integer)
WANTED = input(:wanted_share_alike, Float)

class Lot
  attr_reader :x, :y, :share_alike
  attr_accessor :colour

  def initialize(x, y, colour)
    @x = x
    @y = y
    @colour = colour
    @share_alike = 1.0
  end

  def look_around(town)
    alike = 0
    neighbours = 0
    for dy in -1..1
      for dx in -1..1
        other = town[(@y + dy) % SIDE * SIDE + (@x + dx) % SIDE]
        next if other == self || other.colour == :vacant

        neighbours += 1
        alike += 1 if other.colour == @colour
      end
    end
    @share_alike = neighbours == 0 ? 1.0 : alike.to_f / neighbours
  end
end

def first_colour(vacancy)
  return :vacant if rand < vacancy

  rand < 0.5 ? :red : :blue
end

vacancy = input(:vacant_share, Float)
town = Array.new(SIDE * SIDE) { |i| Lot.new(i % SIDE, i / SIDE, first_colour(vacancy)) }

for round in 0..input(:rounds, Integer)
  town.peach { |lot| lot.look_around(town) }
  homes = town.pselect { |lot| lot.colour != :vacant }
  unhappy = homes.pselect { |lot| lot.share_alike < WANTED }
  segregation = homes.psum(&:share_alike) / homes.size
  record(:rounds, round: round, unhappy: unhappy.size, share_alike: segregation)
  output(:unhappy, unhappy.size)
  output(:share_alike, segregation)
  break if unhappy.empty? || round == input(:rounds, Integer)

  # Two households must not take one lot, so the moves are made in sequential code.
  vacant = town.pselect { |lot| lot.colour == :vacant }
  break if vacant.empty?

  unhappy.shuffle.each do |home|
    choice = rand(vacant.size)
    vacant[choice].colour = home.colour
    vacant[choice] = home
    home.colour = :vacant
  end
end

record(:town, x: town.map(&:x), y: town.map(&:y), colour: town.map(&:colour))
