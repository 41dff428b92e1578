# What a procedure must carry: scratch, a Range, the element's own fields, draws, and objects of two families.
class Wolf
  attr_reader :teeth, :fed

  def initialize(teeth)
    @teeth = teeth
    @fed = 0.0
  end

  def eat(amount)
    @fed += amount
  end
end

class Sheep
  attr_reader :wool

  def initialize(wool)
    @wool = wool
  end
end

def either(first, second)
  rand < 0.5 ? first : second
end

def fill(cells, places)
  places.each { |place| cells[place] += rand(10) }
  return places.size if cells[0] > 4

  -1
end

def checked(n)
  raise "too many" if n > input_limit

  n
end

def input_limit
  LIMIT
end

LIMIT = input(:limit, Integer, 1000)
wolves = Array.new(11) { |i| Wolf.new(i) }
sheep = Array.new(5) { |i| Sheep.new(i / 4.0) }
wolves.peach(2) do |wolf, tick|
  cells = Array.new(3, 0)
  wolf.eat(fill(cells, 0..wolf.teeth % 3) + fill(cells, 1..tick) + cells.sum)
  wolf.eat(either(sheep[0], sheep[rand(5)]).wool) if wolf.teeth.odd?
  wolf.eat(either(wolf, wolves[checked(wolf.teeth) - 1]).fed)
end
output(:fed, wolves.map(&:fed))
