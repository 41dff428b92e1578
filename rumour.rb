SIDE = input(:side, Float)
EARSHOT = 1.0

class Person
  attr_reader :x, :y, :knows

  def initialize(knows)
    @x, @y, @knows = rand * SIDE, rand * SIDE, knows
  end

  def live(field)
    field.each_near(@x, @y, EARSHOT) { |other| @knows = true if other.knows }
    @x, @y = field.wrap_x(@x + rand(-1.0..1.0)), field.wrap_y(@y + rand(-1.0..1.0))
  end
end

people = Array.pnew(input(:people, Integer)) { |i| Person.new(i == 0) }

for day in 1..input(:days, Integer, 40)
  field = people.pspace(SIDE, SIDE, EARSHOT, :torus) { |person| [person.x, person.y] }
  people.peach { |person| person.live(field) }
  informed = people.pcount(&:knows)
  record :spread, day: day, informed: informed
  output :share_informed, informed.to_f / people.size
end
