module Throng
  # What a space and a grid share: where their members were when they were made.
  class World
    def initialize(sides, edges)
      @sides = sides
      @is_torus = { torus: true, box: false }.fetch(edges)
    end

    def wrap_x(x) = wrap(x, @sides[0])

    def wrap_y(y) = wrap(y, @sides[1])

    private

    def inside(place)
      return place if place.zip(@sides).all? { |coordinate, side| coordinate >= 0 && coordinate < side }

      raise IndexError, "(#{place.join(', ')}) is outside the world"
    end

    # How many times to go round, -1, 0 or 1, for the short way to something that is this far off.
    def lap(gap, side) = @is_torus && 2 * gap.abs > side ? 0 <=> gap : 0

    def passing(found, test) = test ? found.select { |other, *| test.call(other) } : found
  end

  # Its cells are Throng's, since they fix the order in which neighbours are visited.
  class Space < World
    CELLS_PER_REACH = [4, 1].freeze
    MOST_CELLS = 2**20

    def initialize(elements, sides, reach, edges)
      super(sides.map(&:to_f), edges)
      @reach = reach
      @counts = @sides.zip(CELLS_PER_REACH).map { |side, cells| (side / reach * cells).clamp(1, MOST_CELLS).floor }
      members = elements.each_with_index.map { |element, position| [element, inside(yield(element).map(&:to_f)), position] }
      @cells = members.group_by { |_, place, _| cell_of(place) }
    end

    def each_near(x, y, radius)
      near([x, y], radius).each { |other, dx, dy, _| yield other, dx, dy }
      nil
    end

    def count_near(x, y, radius, &test) = passing(near([x, y], radius), test).size

    def nearest(x, y, radius, &test)
      passing(near([x, y], radius), test).min_by { |_, dx, dy, position| [dx * dx + dy * dy, position] }&.first
    end

    private

    def wrap(x, side)
      return x.to_f.clamp(0.0, side.prev_float) unless @is_torus

      x % side < side ? x % side : 0.0
    end

    def cell_of(place) = (0..1).map { |i| [(place[i] * (@counts[i] / @sides[i])).floor, @counts[i] - 1].min }

    def cells_around(place)
      columns, rows = cell_of(place).zip(CELLS_PER_REACH, @counts).map do |own, cells, count|
        (own - cells - 1..own + cells + 1).map { |cell| cell % count }.uniq
      end
      columns.product(rows)
    end

    # [other, dx, dy, position] for each, row by row of cells, as they lie around the place.
    def near(place, radius)
      raise ArgumentError, "the radius #{radius} is not from 0 to the reach" unless radius.between?(0, @reach)

      found = cells_around(inside(place)).flat_map do |cell|
        @cells.fetch(cell, []).filter_map do |other, there, position|
          laps = (0..1).map { |i| lap(there[i] - place[i], @sides[i]) }
          dx, dy = (0..1).map { |i| there[i] - place[i] + laps[i] * @sides[i] }
          order = [1, 0].map { |i| cell[i] + laps[i] * @counts[i] } << position
          [order, other, dx, dy, position] if dx * dx + dy * dy <= radius * radius
        end
      end
      found.sort_by(&:first).map { |_, *visit| visit }
    end
  end

  class Grid < World
    def initialize(elements, sides, edges)
      super(sides, edges)
      @cells = elements.group_by { |element| inside(yield(element).dup) }
    end

    def at(column, row) = @cells.fetch(inside([column, row]), []).dup

    def each_around(column, row, radius)
      around([column, row], radius).each { |other, dx, dy| yield other, dx, dy }
      nil
    end

    def count_around(column, row, radius, &test) = passing(around([column, row], radius), test).size

    private

    def wrap(cell, side) = @is_torus ? cell % side : cell.clamp(0, side - 1)

    # The cells along one axis, each with its offset.
    def steps(own, side, radius)
      back, on = (@is_torus ? [(side - 1) / 2, side / 2] : [own, side - 1 - own]).map { |most| [most, radius].min }
      (-back..on).map { |step| (own + step) % side }.map { |cell| [cell, cell - own + lap(cell - own, side) * side] }
    end

    def around(place, radius)
      columns, rows = inside(place).zip(@sides).map { |own, side| steps(own, side, radius) }
      rows.product(columns).flat_map do |(row, dy), (column, dx)|
        dx.zero? && dy.zero? ? [] : @cells.fetch([column, row], []).map { |other| [other, dx, dy] }
      end
    end
  end
end
