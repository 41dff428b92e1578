# Birds that turn towards their neighbours' heading, with some noise (the Vicsek model).
# The sky is a square whose edges wrap round, and a bird sees for a distance of 1.
SIDE = input(:side, Integer)
SPEED = input(:speed, Float)
NOISE = input(:noise, Float) # the width of a random turn, in radians
raise "side must be at least 3" if SIDE < 3

# The shorter way round, from one coordinate to another.
def gap(from, to)
  (to - from + SIDE / 2.0) % SIDE - SIDE / 2.0
end

def square_at(column, row)
  row % SIDE * SIDE + column % SIDE
end

class Bird
  attr_reader :x, :y, :east, :north

  def initialize
    @x = rand * SIDE
    @y = rand * SIDE
    head(2 * Math::PI * rand)
  end

  def head(angle)
    @east = Math.cos(angle)
    @north = Math.sin(angle)
  end

  def square
    square_at(@x.floor, @y.floor)
  end

  def sees?(other)
    gap(@x, other.x)**2 + gap(@y, other.y)**2 < 1
  end

  # Whatever a bird can see is in the nine squares around it.
  def fly(squares)
    east = 0.0
    north = 0.0
    9.times do |k|
      squares[square_at(@x.floor + k % 3 - 1, @y.floor + k / 3 - 1)].each do |other|
        next unless sees?(other)

        east += other.east
        north += other.north
      end
    end
    head(Math.atan2(north, east) + NOISE * (rand - 0.5))
    @x = (@x + SPEED * @east) % SIDE
    @y = (@y + SPEED * @north) % SIDE
  end
end

birds = Array.new(input(:birds, Integer)) { Bird.new }

for tick in 1..input(:ticks, Integer)
  squares = birds.pgroup(SIDE * SIDE, &:square)
  birds.peach { |bird| bird.fly(squares) }

  # 0 when the birds fly every which way, and 1 when they fly as one.
  order = Math.sqrt(birds.psum(&:east)**2 + birds.psum(&:north)**2) / birds.size
  record(:order, tick: tick, order: order)
  output(:order, order)

  # The dashboard plots a series with x and y as a world, which it can play tick by tick.
  if tick % 25 == 0 || tick == input(:ticks, Integer)
    record(:birds, tick: tick, x: birds.map(&:x), y: birds.map(&:y),
           east: birds.map(&:east), north: birds.map(&:north))
  end
end
