# Wolves eat sheep, sheep eat grass, and grass grows back (after Wilensky's Wolf Sheep Predation).
# Every step costs an animal energy, and it dies when that runs out.
SIDE = input(:side, Integer)
REGROWTH = input(:regrowth_ticks, Integer)
SHEEP_FERTILITY = input(:sheep_fertility, Float)
WOLF_FERTILITY = input(:wolf_fertility, Float)

class Patch
  def initialize
    @wait = rand < 0.5 ? 0 : rand(1..REGROWTH)
  end

  def green? = @wait == 0

  def grow(grazed)
    @wait = grazed ? REGROWTH : [@wait - 1, 0].max
  end
end

class Animal
  attr_reader :x, :y, :expecting

  def initialize(x = rand(SIDE), y = rand(SIDE), energy = rand(1.0..2 * meal))
    @x, @y, @energy, @expecting = x, y, energy, false
  end

  def alive? = @energy > 0

  def wander
    @x, @y = (@x + rand(-1..1)) % SIDE, (@y + rand(-1..1)) % SIDE
    @energy -= 1
  end

  # A parent shares its energy with its young.
  def live(food)
    @energy += meal if food
    @expecting = alive? && rand < fertility
    @energy /= 2 if @expecting
  end
end

class Sheep < Animal
  def meal = 4.0
  def fertility = SHEEP_FERTILITY
  def young = Sheep.new(@x, @y, @energy)
end

class Wolf < Animal
  def meal = 20.0
  def fertility = WOLF_FERTILITY
  def young = Wolf.new(@x, @y, @energy)
end

def next_generation(animals) = animals.pselect(&:alive?) + animals.pselect(&:expecting).pmap(&:young)

meadow = Array.pnew(SIDE * SIDE) { Patch.new }
sheep = Array.pnew(input(:sheep, Integer)) { Sheep.new }
wolves = Array.pnew(input(:wolves, Integer)) { Wolf.new }

for tick in 1..input(:ticks, Integer)
  sheep.peach(&:wander)
  grazing = sheep.pclaim do |s|
    patch = meadow[s.y * SIDE + s.x]
    patch if patch.green?
  end
  sheep.peach { |s| s.live grazing.prize(s) }
  meadow.peach { |patch| patch.grow grazing.taken?(patch) }

  wolves.peach(&:wander)
  flock = sheep.pgrid(SIDE, SIDE, :torus) { |s| [s.x, s.y] }
  hunt = wolves.pclaim { |w| flock.at(w.x, w.y).sample }
  wolves.peach { |w| w.live hunt.prize(w) }

  sheep = next_generation(sheep.pselect { |s| !hunt.taken?(s) })
  wolves = next_generation(wolves)
  record :census, tick: tick, sheep: sheep.size, wolves: wolves.size, grass: meadow.pcount(&:green?)
end

output :sheep, sheep.size
output :wolves, wolves.size
animals = sheep + wolves
record :animals, x: animals.pmap(&:x), y: animals.pmap(&:y), kind: animals.pmap { |a| a.is_a?(Wolf) ? :wolf : :sheep }
