# A fire starts along the western edge of a forest, and passes from a tree to those beside it.
# It crosses a large forest only if trees stand on more than 59.3% of the ground.
SIDE = input(:side, Integer)
DENSITY = input(:density, Float)

class Tree
  attr_reader :x, :y, :state

  def initialize(x, y)
    @x, @y = x, y
    @state = x == 0 ? :burning : :green
  end

  def burn(forest)
    @state = :burnt if @state == :burning
    return unless @state == :green

    forest.each_around(@x, @y, 1) do |other, dx, dy|
      @state = :burning if other.state == :burning && dx * dy == 0
    end
  end
end

trees = (SIDE * SIDE).times.select { rand < DENSITY }.pmap { |plot| Tree.new(plot % SIDE, plot / SIDE) }
forest = trees.pgrid(SIDE, SIDE, :box) { |tree| [tree.x, tree.y] }

tick = 0
burning = 1
while burning > 0
  trees.peach { |tree| tree.burn(forest) }
  tick += 1
  burning = trees.pcount { |tree| tree.state == :burning }
  record :fire, tick: tick, burning: burning
  if tick % 40 == 0 || burning == 0
    record :forest, tick: tick, x: trees.pmap(&:x), y: trees.pmap(&:y), state: trees.pmap(&:state)
  end
end

burnt = trees.pselect { |tree| tree.state == :burnt }
output :burnt_share, burnt.size.to_f / trees.size
output :crossed, burnt.any? { |tree| tree.x == SIDE - 1 }
