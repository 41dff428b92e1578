require_relative "writing"

# A random Monte Carlo program whose output, :value, is smooth in its inputs a, b and v, an array of three.
# Branches and loops follow the draws alone, so a small change of an input changes no path's course.
class SmoothProgram
  include Writing

  Place = Struct.new(:names, :variables, :depth, :in_loop)

  def initialize(random)
    @random = random
  end

  def lines
    before = Place.new(%w[A B V[0] V[2] c], %w[c], 1)
    after = Place.new(%w[A B V[1] c first.mean second.mean], %w[c], 1)
    [inputs, function, classes, "c = A * B", statements(before, 2), "WEIGHTS = V.map { |w| w * c + #{term(before, 1)} }",
     "legs = [Leg.new(#{term(before, 1)}), Swap.new(#{term(before, 1)})]",
     simulation("first = (0...#{between(2, 90)}).pmean do |i|", %w[A B c]),
     simulation("second = Array.new(#{between(2, 40)}) { |i| B + i * c / 40 }.pmean do |start|", %w[start first.mean]),
     statements(after, 1), "output(:value, c + first.mean * second.mean + #{term(after, 2)})"].flatten
  end

  private

  def inputs = ["A = input(:a, Float)", "B = input(:b, Float)", "V = input(:v, [Float])"]

  def function
    place = Place.new(%w[x y A])
    enclose("def blend(x, y)", ["return #{term(place, 1)} if rand < 0.3", term(place, 2)]).tap { @may_call = true }
  end

  def classes
    place = Place.new(%w[x @size B])
    [enclose("class Leg", [enclose("def initialize(size)", ["@size = size"]), enclose("def pay(x)", [term(place, 1)])]),
     enclose("class Swap < Leg", enclose("def pay(x)", ["super(x * @size) - #{term(place, 1)}"]))]
  end

  def simulation(head, outer)
    place = Place.new(outer + %w[x y x y V[rand(3)] WEIGHTS[1] cells[rand(2)] randn], %w[x y x y cells[rand(2)]], 2)
    enclose(head, ["x = #{pick(outer)} * rand", "y = legs[rand(2)].pay(x)", "cells = [x, #{pick(outer)}]",
                   statements(place, 2), "next x * y if rand < 0.2", "x + y * cells[0] - cells[1]"])
  end

  # Every function has a modest value and slope, so that differences stay accurate.
  def term(place, depth)
    return chance(0.9) ? pick(place.names) : (between(1, 20) / 10.0).to_s if depth.zero?

    x, y = Array.new(2) { term(place, depth - 1) }
    pick(["(#{x} + #{y})", "(#{x} - #{y})", "(#{x} * #{y})", "(#{x} / (2 + Math.sin(#{y})))", "(-#{x})", "Math.cos(#{x})",
          "Math.exp(Math.tanh(#{x}))", "Math.log(1 + #{x}**2)", "Math.sqrt(1 + #{x}**2)", "Math.erf(#{x})", "Math.erfc(#{x})",
          "Math.atan2(#{x}, 1 + #{y}**2)", "((2 + Math.cos(#{x}))**Math.sin(#{y}))", "(rand < 0.5 ? #{x} : #{y})",
          "[Math.sin(#{x}) + 4 * rand(2) - 2, Math.cos(#{y}) / 2].#{pick(%w[min max])}", "(Math.sin(#{x}) - 2).abs",
          "(Math.sin(#{x}) + 3 * rand(3)).clamp(1.5, 4.5 + Math.cos(#{y}) / 4)", "((Math.sin(#{x}) + 15) % (10 + Math.sin(#{y})))",
          *("blend(#{x}, #{y})" if @may_call)])
  end

  def statements(place, count)
    Array.new(count) { one_of(place.depth.positive? ? %i[assignment branch repetition repetition] : %i[assignment], place) }
  end

  def inner(place, in_loop: place.in_loop, names: [])
    Place.new(place.names + names, place.variables, place.depth - 1, in_loop)
  end

  def assignment(place)
    jump = place.in_loop && chance(0.6) ? ["#{pick(%w[break next])} if rand < 0.3"] : []
    [jump, "#{pick(place.variables)} #{pick(%w[= += -=])} Math.sin(#{term(place, 2)}) / 2"]
  end

  def branch(place)
    ["if rand < 0.6", indent(statements(inner(place), 1)), "else", indent(statements(inner(place), 1)), "end"]
  end

  def repetition(place)
    weight = fresh("w")
    head, names = pick([["rand(5).times do", []], ["while rand < 0.7", []], ["V.each do |#{weight}|", [weight]]])
    enclose(head, statements(inner(place, in_loop: true, names: names), between(1, 2)))
  end
end
