# Everyday Ruby, whose answers must be Ruby's own.
module Named
  PREFIX = 100
  def code = PREFIX + number
end

module Loud
  def code = 2 * super
end

class Vector2
  include Named
  include Loud
  attr_reader :x, :y

  def initialize(x = 0, y = x + 1)
    @x, @y = x, y
  end

  def +(other) = Vector2.new(@x + other.x, @y + other.y)
  def [](axis) = axis == 0 ? @x : @y
  def number = @x

  def x=(value)
    @x = value.abs
  end
end

def least_and_name(a, b)
  return a, :first if a < b

  [b, :second]
end

v = Vector2.new
v += Vector2.new 3
v.x = -9
output :vector, [v[0], v[1], v.code, Named::PREFIX]

least, name = least_and_name 4, 2
list = [3, 1, 2]
list[0], list[2] = list[2], list[0]
output :parts, [least, name == :second ? 1 : 0] + list
output :on_device, (0..3).pmap { |i| low, which = least_and_name(i, 2); which == :first ? low : -low }

squares = {}
40.times { |i| squares[i * 7919 % 1009] = i * i }
groups = {}
list.each { |n| (groups[n % 2] ||= []) << n }
seen = {}
[:a, :b, :a].each { |key| seen[key] = (seen[key] || 0) + 1 }
output :hashes, [squares.keys, squares.values, groups.fetch(1), seen.values, seen.map { |_, n| -n }]
output :looked_up, (0..20).pmap { |i| (squares[i * 7919 % 1009] || -1) + squares.fetch(i, 0) + squares.keys.size }
output :missing, [squares[5].nil?, list.index(9).nil?, [0].reject(&:even?).first.nil?, list.first.nil?]

total = 0
mean = 0
[0.25, 1.5].each { |x| total += x }
mean = total / 2 if total > 0
record :widened, value: 1
record :widened, value: mean
output :widened, [mean * 1.0, [total, 2].max * 1.0, 1.5.clamp(0, 1) * 1.0, [1, 2.5].sum]

output :rounded, [2.675, -1.25, 0.285, 1e20, 5e-324, 1234.5678].pmap { |x| x.round(2) } + [0.1 + 0.2].map { |x| x.round(14) }
output :tens, [15.round(-1), -15.round(-1), 1249.9.round(-2), 7.round(3)]
output :digits, [1000, 0.001, 1e22].pmap { |x| Math.log10(x).floor } + [8, 0.125].pmap { |x| Math.log2(x).floor }
output :hypotenuses, [3e200, 3e-200, 0.0].pmap { |x| Math.hypot(x, x / 3 * 4) / [x, 1e-300].max }

stack = list.dup.push 7, 8
stack.pop
output :lists, [stack, stack.sort, [0, 1] * 2, list.each_with_index.map { |n, i| n * i }, [stack.inject(1, :*)]]
output :pairs, list.zip([:a, :b, :c]).count { |n, key| n > 1 && key != :a }
[[1, 2], [3, 4]].each_with_index { |(a, b), i| puts "#{i}: #{a + b} of #{[a, b]} #{name} #{[name]} $a #{a > 1}" }
puts "braces #{[least].sum { |n| n * 0.5 }}"
