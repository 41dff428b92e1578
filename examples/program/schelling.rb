# Schelling's segregation: households that mind only being a small minority still end up apart.
# The town is a square of lots whose edges wrap round.
SIDE = input(:side, Integer)
WANTED = input(:wanted_share_alike, Float)

class Lot
  attr_reader :x, :y

  def initialize(number)
    @x, @y = number % SIDE, number / SIDE
  end
end

class Household
  attr_reader :lot, :colour, :share_alike

  def initialize(lot)
    @lot = lot
    @colour = rand < 0.5 ? :red : :blue
    @share_alike = 1.0
  end

  def look_around(town)
    neighbours = town.count_around(@lot.x, @lot.y, 1)
    alike = town.count_around(@lot.x, @lot.y, 1) { |other| other.colour == @colour }
    @share_alike = neighbours == 0 ? 1.0 : alike.to_f / neighbours
  end

  def unhappy? = @share_alike < WANTED

  def move_to(lot)
    @lot = lot || @lot
  end
end

vacancy = input(:vacant_share, Float)
lots = Array.pnew(SIDE * SIDE) { |number| Lot.new(number) }
households = lots.select { rand >= vacancy }.pmap { |lot| Household.new(lot) }

for round in 0..input(:rounds, Integer)
  town = households.pgrid(SIDE, SIDE, :torus) { |h| [h.lot.x, h.lot.y] }
  households.peach { |h| h.look_around(town) }
  movers = households.pselect(&:unhappy?)
  segregation = households.psum(&:share_alike) / households.size
  record :rounds, round: round, unhappy: movers.size, share_alike: segregation
  output :unhappy, movers.size
  output :share_alike, segregation
  break if movers.empty? || round == input(:rounds, Integer)

  # Each bids for a vacant lot. Where several want the same one, chance decides.
  vacant = lots.pselect { |lot| town.at(lot.x, lot.y).empty? }
  offers = movers.pclaim { vacant.sample }
  movers.peach { |h| h.move_to offers.prize(h) }
end

record :town, x: households.pmap { |h| h.lot.x }, y: households.pmap { |h| h.lot.y },
              colour: households.pmap(&:colour)
