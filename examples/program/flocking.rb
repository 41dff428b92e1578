# Birds that turn towards their neighbours' heading, with some noise (the Vicsek model).
# The sky is a square whose edges wrap round, and a bird sees for a distance of 1.
SIDE = input(:side, Float)
SPEED = input(:speed, Float)
NOISE = input(:noise, Float) # the width of a random turn, in radians
SIGHT = 1.0

class Bird
  attr_reader :x, :y, :east, :north

  def initialize
    @x, @y = rand * SIDE, rand * SIDE
    head rand(-Math::PI..Math::PI)
  end

  def head(angle)
    @east, @north = Math.cos(angle), Math.sin(angle)
  end

  def fly(sky)
    east, north = 0, 0
    sky.each_near(@x, @y, SIGHT) do |other|
      east += other.east
      north += other.north
    end
    head Math.atan2(north, east) + NOISE * rand(-0.5..0.5)
    @x, @y = sky.wrap_x(@x + SPEED * @east), sky.wrap_y(@y + SPEED * @north)
  end
end

birds = Array.pnew(input(:birds, Integer)) { Bird.new }
ticks = input(:ticks, Integer)

for tick in 1..ticks
  sky = birds.pspace(SIDE, SIDE, SIGHT, :torus) { |bird| [bird.x, bird.y] }
  birds.peach { |bird| bird.fly(sky) }

  # 0 when the birds fly every which way, and 1 when they fly as one.
  order = Math.hypot(birds.psum(&:east), birds.psum(&:north)) / birds.size
  record :order, tick: tick, order: order
  output :order, order

  # The dashboard draws a series with x and y as a world, and plays its ticks.
  if tick % 25 == 0 || tick == ticks
    record :birds, tick: tick, x: birds.pmap(&:x), y: birds.pmap(&:y),
                   east: birds.pmap(&:east), north: birds.pmap(&:north)
  end
end
