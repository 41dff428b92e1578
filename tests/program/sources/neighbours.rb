# Searches a random world in every way, and counts the answers that are not those of a look at every member.
WIDTH, HEIGHT, REACH = input(:width, Float), input(:height, Float), input(:reach, Float)
TORUS = input(:torus, Boolean)
SPREAD = input(:spread, Float) # how far from a corner the members lie

def short(gap, side) = TORUS && 2 * gap.abs > side ? gap - (gap > 0 ? side : -side) : gap

# Some lie on an edge or at whole numbers, where distances tie.
def coordinate(side)
  x = rand < 0.4 ? rand(-SPREAD..SPREAD).round.to_f : rand(-SPREAD..SPREAD)
  x % side < side ? x % side : 0.0
end

class Point
  attr_reader :x, :y, :number

  def initialize(number)
    @number, @x, @y = number, coordinate(WIDTH), coordinate(HEIGHT)
  end

  def square_to(other) = short(other.x - @x, WIDTH)**2 + short(other.y - @y, HEIGHT)**2

  def mark(dx, dy) = @number * 1_000_003 + (dx * 64).floor * 1009 + (dy * 64).floor

  def agrees?(points, space)
    radius = @number % 3 == 0 ? REACH : REACH * (@number % 7) / 7
    found, expected, count, best = 0, 0, 0, nil
    space.each_near(@x, @y, radius) { |other, dx, dy| found += other.mark(dx, dy) }
    points.each do |other|
      next if square_to(other) > radius * radius

      expected += other.mark(short(other.x - @x, WIDTH), short(other.y - @y, HEIGHT))
      count += 1 if other.number.odd?
      best = other if other != self && (best.nil? || square_to(other) < square_to(best))
    end
    found == expected && count == space.count_near(@x, @y, radius) { |other| other.number.odd? } &&
      best == space.nearest(@x, @y, radius) { |other| other != self }
  end

  def agrees_on_grid?(points, grid, columns, rows)
    radius, found, expected = @number % 4, 0, 0
    grid.each_around(@x.floor % columns, @y.floor % rows, radius) { |other, dx, dy| found += other.mark(dx, dy) }
    grid.at(@x.floor % columns, @y.floor % rows).each { |other| found += other.mark(0, 0) }
    points.each do |other|
      dx = short(other.x.floor % columns - @x.floor % columns, columns)
      dy = short(other.y.floor % rows - @y.floor % rows, rows)
      expected += other.mark(dx, dy) if [dx.abs, dy.abs].max <= radius
    end
    found == expected
  end
end

edges = TORUS ? :torus : :box
columns, rows = [WIDTH.ceil, 40].min, [HEIGHT.ceil, 40].min
points = Array.new(input(:points, Integer)) { |number| Point.new(number) }
space = points.pspace(WIDTH, HEIGHT, REACH, edges) { |point| [point.x, point.y] }
grid = points.pgrid(columns, rows, edges) { |point| [point.x.floor % columns, point.y.floor % rows] }

output :pairs, points.sum { |point| space.count_near(point.x, point.y, REACH) }
output :wrong, [points.pcount { |point| !point.agrees?(points, space) },
                points.count { |point| !point.agrees?(points, space) },
                points.pcount { |point| !point.agrees_on_grid?(points, grid, columns, rows) },
                points.count { |point| !point.agrees_on_grid?(points, grid, columns, rows) }]
