module Throng
  # The functions that a program calls without a receiver.
  module Functions
    private

    def rand(bound = nil)
      return bound ? Throng.job.draws.below(bound) : Throng.job.draws.uniform unless bound.is_a?(Range)

      low, high = bound.begin, bound.end
      low + (low.integer? && high.integer? ? Throng.job.draws.below(bound.size) : Throng.job.draws.uniform * (high - low))
    end

    def randn = Throng.job.draws.normal

    def above(value, level) = value >= level ? 1.0 : 0.0

    def input(name, type, default = nil) = Throng.job.input(name, type, default)

    def table(name, **columns) = Throng.job.table(name, columns)

    def network(name, way = nil) = Throng.job.network(name, way == :directed)

    def output(name, value)
      Throng.job.output(name, value)
      nil
    end

    def record(name, **columns)
      Throng.job.record(name, columns, caller_locations(1, 1).first.lineno)
      nil
    end

    def progress(stage, iteration, residual)
      Throng.job.progress(stage, iteration, residual)
      nil
    end

    def puts(*values)
      (values.empty? ? [""] : values.flatten).each { |value| Throng.job.print_line(value.to_s) }
      nil
    end
  end

  # A program's `def dup` at the top level hides Kernel's from every object, and Ruby's libraries still need it.
  module HiddenMethods
    private

    def method_missing(name, *arguments, &block)
      return super unless Kernel.public_method_defined?(name)

      Kernel.instance_method(name).bind_call(self, *arguments, &block)
    end
  end

  # Ruby's own shuffle and sample have another generator, and its sort_by is not stable.
  module Orders
    def sample = size.zero? ? nil : to_a[Throng.job.draws.below(size)]

    def shuffle
      items = to_a.dup
      (items.size - 1).downto(1) do |last|
        other = Throng.job.draws.below(last + 1)
        items[last], items[other] = items[other], items[last]
      end
      items
    end

    def sort_by
      each_with_index.map { |item, position| [yield(item), position, item] }.sort.map(&:last)
    end
  end
end

Object.include(Throng::Functions, Throng::HiddenMethods)
[Array, Range, Enumerator].each { |collection| collection.prepend(Throng::Orders) }

# The type of an input or a column. A program may still have a Boolean of its own.
def Object.const_missing(name) = name == :Boolean ? name : super
