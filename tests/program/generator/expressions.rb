require_relative "term"

# What may be named and done at one place in a program. `readable` and `writable` list names by type.
Scope = Struct.new(:readable, :writable, :objects, :arrays, :scratch, :functions, :may_draw, :in_loop, :exit, :depth,
                   keyword_init: true) do
  def with(**changes) = Scope.new(**to_h.merge(changes))

  def naming(type, name, writable: false)
    add = ->(names) { names.merge(type => [*names[type], name]) }
    with(readable: add.call(readable), writable: writable ? add.call(self.writable) : self.writable)
  end
end

# Random expressions that cannot fail, and that Ruby and Throng must round alike. Whatever is stored is at most
# LIMIT in size.
module Expressions
  LIMIT = 1000
  SYMBOLS = %w[:red :green :blue :amber].freeze
  NUMBER_RULES = %i[sum sum product quotient remainder negation size_of clamped extreme conditional item field call
                    draw].freeze
  RULES = {
    int: NUMBER_RULES + %i[bits shift power rounded fold huge listed looked_up],
    float: NUMBER_RULES + %i[mixed root decimals widened],
    flag: %i[comparison comparison logic logic inversion parity same_symbol object_test search field membership],
    symbol: %i[conditional field]
  }.freeze

  def term(type, scope, depth = 2)
    depth.zero? || chance(0.15) ? leaf(type, scope) : one_of(RULES[type], type, scope, depth - 1)
  end

  def storable(type, scope, depth = 2)
    value = term(type, scope, depth)
    value.bound > LIMIT ? reduced(type, value) : value
  end

  # A Float that may differ in its last digits, so it must never steer anything.
  def inexact(scope)
    x = storable(:float, scope, 1).join("/", literal(128.0), 8)
    positive = x.call("abs").join("+", literal(0.25))
    pick(["Math.#{pick(%w[exp sin cos tanh atan erf erfc])}(#{x})", "Math.#{pick(%w[log log2 log10])}(#{positive})",
          "Math.#{pick(%w[tan asin acos])}(#{x.join('/', literal(8.0))})", "Math.hypot(#{x}, 3)", "Math.atan2(#{x}, #{positive})",
          positive.join("**", literal(pick([2, 3, -2, 0.5, 1.7]))).to_s, "FLOATS.sum { |f| f * (#{x}) / 512 }",
          *("randn" if scope.may_draw)])
  end

  def index_into(array, scope, depth)
    index = term(:int, scope, depth).join("%", Term.new("#{array}.size"))
    chance(0.3) ? index.join("-", Term.new("#{array}.size")) : index
  end

  private

  def literal(number) = Term.new(number.to_s, number.abs, number.negative? ? "-@" : ".")

  def reduced(type, value)
    return value.join("%", literal(pick([997, -89, 64])), LIMIT) if type == :int

    chance(0.7) ? value.join("%", literal(pick([37.5, -6.1])), LIMIT) : value.call("clamp(-900.0, 800.0)", LIMIT)
  end

  def modest(type, scope, depth)
    value = term(type, scope, depth)
    value.bound > 10**8 ? reduced(type, value) : value
  end

  def leaf(type, scope)
    return Term.new(pick(scope.readable[type]), LIMIT) if scope.readable[type] && chance(0.8)

    case type
    when :int then literal(between(-9, 20))
    when :float then literal(between(-400, 900) / 100.0)
    when :flag then Term.new(pick(%w[true false]))
    else Term.new(pick(SYMBOLS))
    end
  end

  def pair(type, scope, depth) = Array.new(2) { modest(type, scope, depth) }

  def nonzero(type, scope, depth)
    size = modest(type, scope, depth)
    size = size.call("abs").join("+", literal(type == :int ? 1 : 1.0), size.bound + 1)
    chance(0.4) ? size.negate : size
  end

  def sum(type, scope, depth)
    a, b = pair(type, scope, depth)
    a.join(pick(%w[+ -]), b, a.bound + b.bound)
  end

  def product(type, scope, depth)
    a, b = pair(type, scope, depth)
    a.join("*", b, a.bound * b.bound)
  end

  def quotient(type, scope, depth)
    a = term(type, scope, depth)
    a.join("/", nonzero(type, scope, depth), a.bound)
  end

  def remainder(type, scope, depth)
    b = nonzero(type, scope, depth)
    term(type, scope, depth).join("%", b, b.bound)
  end

  def negation(type, scope, depth) = term(type, scope, depth).negate

  def size_of(type, scope, depth) = term(type, scope, depth).call("abs")

  def clamped(type, scope, depth)
    low = between(-50, 5)
    bounds = [low, low + between(0, 90)].map { |bound| type == :int ? bound : bound.to_f }
    term(type, scope, depth).call("clamp(#{bounds.join(', ')})", 100)
  end

  def extreme(type, scope, depth)
    items = Array.new(between(2, 3)) { term(type, scope, depth) }
    Term.new("[#{items.join(', ')}].#{pick(%w[min max])}", items.map(&:bound).max)
  end

  def conditional(type, scope, depth)
    term(:flag, scope, depth).choose(term(type, scope, depth), term(type, scope, depth))
  end

  def item(type, scope, depth)
    array = pick([*scope.arrays[type], *scope.scratch[type]])
    array && Term.new("#{array}[#{index_into(array, scope, depth)}]", LIMIT)
  end

  def field(type, scope, _depth)
    object = pick(scope.objects)
    return unless object

    reader = { int: "count", float: "level", flag: "lit", symbol: "colour" }[type]
    own = Term.new("#{object}.#{reader}", LIMIT)
    return own unless @social && chance(0.6)

    Term.new("#{object}.friend").choose(Term.new("#{object}.friend.#{reader}", LIMIT), own)
  end

  def call(type, scope, depth)
    function = pick(scope.functions.fetch(type, []))
    function && Term.new("#{function}(#{storable(:int, scope, depth)}, #{storable(:float, scope, 0)})", LIMIT)
  end

  def draw(type, scope, depth)
    return unless scope.may_draw

    return Term.new(pick(["rand", "rand(-2..3.5)", "FLOATS.sample"]), 9) if type == :float

    bound = storable(:int, scope, depth).call("abs")
    Term.new(pick(["rand(#{bound} + 1)", "rand(-3#{pick(%w[.. ...])}#{bound})", "INTS.sample"]), LIMIT + 1)
  end

  def bits(type, scope, depth)
    a, b = pair(type, scope, depth)
    a.join(pick(%w[& | ^]), b, 2 * [a.bound, b.bound].max + 2)
  end

  def shift(type, scope, depth)
    a = modest(type, scope, depth)
    places = term(:int, scope, depth)
    chance(0.5) ? a.join("<<", places.join("%", literal(20)), a.bound * 2**20) : a.join(">>", places.call("abs"), a.bound)
  end

  def power(type, scope, depth)
    storable(type, scope, depth).join("**", term(:int, scope, 0).join("%", literal(6)), LIMIT**5)
  end

  # Past 2^53, where an Integer is no longer exact as a Float.
  def huge(type, scope, depth)
    literal(between(-2**61, 2**61)).join(pick(%w[/ %]), nonzero(type, scope, depth), 2**61)
  end

  def rounded(_type, scope, depth)
    x = modest(:float, scope, depth)
    x.call(pick(%w[floor ceil round to_i]), x.bound.ceil + 1)
  end

  def collection(scope)
    low = term(:int, scope, 0).join("%", literal(4))
    pick([*scope.arrays[:int], *scope.scratch[:int], "(#{low}#{pick(%w[.. ...])}#{between(0, 5)})"])
  end

  def fold(_type, scope, depth)
    member = fresh("m")
    inner = scope.naming(:int, member)
    pick([-> { Term.new("#{collection(scope)}.sum { |#{member}| #{storable(:int, inner, depth)} }", 64 * LIMIT) },
          -> { Term.new("#{collection(scope)}.count { |#{member}| #{term(:flag, inner, depth)} }", 64) },
          -> { Term.new("INTS.min_by { |#{member}| #{term(pick(%i[int float]), inner, depth)} }", LIMIT) },
          -> { Term.new("#{collection(scope)}.#{pick(%w[sum size])}", 64 * LIMIT) }]).call
  end

  def listed(_type, scope, depth)
    member = fresh("m")
    inner = scope.naming(:int, member)
    test = "{ |#{member}| #{term(:flag, inner, depth)} }"
    Term.new(pick(["INTS.#{pick(%w[select reject])} #{test}.map { |#{member}| #{storable(:int, inner, 0)} }.sum",
                   "(INTS.#{pick(%w[find index])} #{test} || -7)", "(INTS.select #{test}.reverse.first || 0)",
                   "INTS.max_by { |#{member}| #{term(:int, inner, depth)} }", "(INTS * 2 + [4]).inject(:+)",
                   "INTS.zip(INTS.reverse).sum { |#{member}, _| #{storable(:int, inner, depth)} }"]), 64 * LIMIT)
  end

  def looked_up(_type, scope, depth)
    Term.new(pick(["(RANKS[#{term(:symbol, scope, depth)}] || 0)", "RANKS.fetch(#{term(:symbol, scope, depth)}, 9)",
                   "TALLY[#{term(:int, scope, depth)}]"]), LIMIT)
  end

  def decimals(type, scope, depth) = storable(type, scope, depth).call("round(#{between(1, 4)})")

  # An Integer that meets a Float, and is then made one in Ruby too.
  def widened(type, scope, depth)
    x = storable(type, scope, depth)
    Term.new(pick(["[#{x}, 1].max", "(#{term(:flag, scope, 0).choose(literal(3), x)})", x.call("clamp(-2, 5)").to_s]), LIMIT).call("to_f")
  end

  def membership(_type, scope, depth)
    number = term(:int, scope, depth)
    Term.new(pick(["INTS.include?(#{number})", "TALLY.key?(#{number})", "INTS.index(#{number}).nil?",
                   number.call("between?(-2, 7.5)").to_s]))
  end

  def mixed(_type, scope, depth)
    a, b = [modest(:int, scope, depth), modest(:float, scope, depth)].shuffle(random: @random)
    a.join(pick(%w[+ - *]), b, (a.bound + 1) * (b.bound + 1))
  end

  def root(type, scope, depth)
    x = term(type, scope, depth)
    Term.new("Math.sqrt(#{x.call('abs')})", x.bound + 1)
  end

  def comparison(_type, scope, depth)
    a, b = Array.new(2) { term(pick(%i[int int float]), scope, depth) }
    a.join(pick(%w[< <= > >= < > == !=]), b)
  end

  def logic(type, scope, depth) = term(type, scope, depth).join(pick(%w[&& ||]), term(type, scope, depth))

  def inversion(type, scope, depth) = term(type, scope, depth).invert

  def parity(_type, scope, depth) = term(:int, scope, depth).call(pick(%w[even? odd?]), 1)

  def same_symbol(_type, scope, depth) = term(:symbol, scope, depth).join(pick(%w[== !=]), term(:symbol, scope, 0))

  def object_test(_type, scope, _depth)
    object = pick(scope.objects)
    object && Term.new(pick(["#{object}.is_a?(Left)", "#{object}.friend.is_a?(Right)", "#{object}.friend.nil?",
                             "(#{object}.friend == #{object})"]))
  end

  def search(type, scope, depth)
    member = fresh("m")
    test = term(type, scope.naming(:int, member), depth)
    Term.new("#{collection(scope)}.#{pick(%w[any? all?])} { |#{member}| #{test} }")
  end
end
