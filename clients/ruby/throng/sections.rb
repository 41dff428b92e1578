require_relative "claims"
require_relative "spaces"

module Throng
  # What pmean gives. It is no Struct, since two estimates are equal only if they are one object.
  class Estimate
    attr_reader :mean, :stderr

    def initialize(values)
      @mean = @stderr = Float::NAN
      return if values.size < 2

      @mean = values.psum / values.size
      @stderr = Math.sqrt(values.sum { |value| (value - @mean)**2 } / (values.size - 1) / values.size)
    end
  end

  # Runs the block, puts the object back as it was, and gives the fields that the block left.
  def self.try_out(object)
    fields = -> { object.instance_variables.to_h { |name| [name, object.instance_variable_get(name)] } }
    before = fields.call
    yield
    fields.call.tap { set_fields(object, before) }
  end

  def self.set_fields(object, fields)
    fields.each { |name, value| object.instance_variable_set(name, value) }
  end

  # The parallel sections, run an element at a time.
  module Sections
    # An element's writes are held back until the pass ends, so that the others see it as the pass began.
    def peach(ticks = 1, &block)
      ticks.times do |tick|
        updates = Throng.job.pass(self, always_taken: true) do |element|
          Throng.try_out(element) { block.lambda? ? block.call(element) : block.call(element, tick) }
        end
        zip(updates) { |element, fields| Throng.set_fields(element, fields) }
      end
      nil
    end

    def pmap(&block) = Throng.job.pass(self, &block)

    def pmean(&block) = Estimate.new(pmap(&block))

    def pselect(&block) = select(&block)

    def pcount(&block) = count(&block)

    def preduce(&block)
      level = to_a
      raise ArgumentError, "a reduction of nothing" if level.empty?

      level = level.each_slice(2).map { |pair| pair.reduce(&block) } until level.size == 1
      level.first
    end

    def psum(&block) = size.zero? ? 0 : section_values(block).preduce { |a, b| a + b }

    def pmin(&block) = section_values(block).preduce { |a, b| b < a ? b : a }

    def pmax(&block) = section_values(block).preduce { |a, b| b > a ? b : a }

    def pgroup(count = nil, &block)
      groups = group_by(&block)
      return groups.sort_by { |key, _| key }.map(&:last) unless count
      raise IndexError, "a key outside 0...#{count}" unless groups.each_key.all?(0...count)

      Array.new(count) { |key| groups.fetch(key, []) }
    end

    def ptally(count, &block) = pgroup(count, &block).map(&:size)

    def pspace(width, height, reach, edges, &place) = Space.new(self, [width, height], reach, edges, &place)

    def pgrid(width, height, edges, &place) = Grid.new(self, [width, height], edges, &place)

    def pclaim
      bids = Throng.job.pass(self, always_taken: true) do |claimant|
        [claimant, yield(claimant), Throng.job.draws.below(Draws::WORD)]
      end
      Claims.new(bids)
    end

    def pjoin(right, key)
      partners = right.to_h { |element| [element.send(key), element] }
      raise KeyError, "a key occurs twice on the right of pjoin" if partners.size < right.size

      select { |left| partners.key?(left.send(key)) }.peach { |left| yield left, partners[left.send(key)] }
    end

    private

    def section_values(block) = block ? map(&block) : self
  end
end

[Array, Range, Enumerator].each { |collection| collection.include(Throng::Sections) }

def Array.pnew(size, &block) = (0...size).pmap(&block)
