# Random statements, as lists of lines. Every loop ends within a few turns.
module Statements
  SIMPLE = %i[assignment assignment assignment exchange update scratch_store jump].freeze
  COMPOUND = %i[branch branch choice counted_loop counted_loop open_loop chosen_value].freeze

  def statements(scope, count)
    Array.new(count) { one_of(scope.depth.positive? && chance(0.55) ? COMPOUND : SIMPLE, scope) }.flatten
  end

  # Lines that set some new locals and then work on them, and the scope that has those.
  def body(scope, count)
    lines = [:int, :float, *(pick(%i[int flag symbol]) if chance(0.6))].map do |type|
      name = fresh("v")
      "#{name} = #{storable(type, scope, 1)}".tap { scope = scope.naming(type, name, writable: true) }
    end
    if chance(0.35)
      type = pick(%i[int float])
      name = fresh("s")
      lines << "#{name} = #{new_scratch(type, scope)}"
      scope = scope.with(scratch: { type => [name] })
    end
    [lines + statements(scope, count), scope]
  end

  # A body whose last line is its value, of that type. `word` is how it may give one earlier.
  def valued_body(type, scope, word, count)
    lines, inner = body(scope.with(exit: [word, type], in_loop: false), count)
    locals = inner.writable[type] - scope.writable.fetch(type, [])
    total = Term.new("(#{locals.join(' + ')})", 3 * Expressions::LIMIT)
    [*lines, reduced(type, total.join("-", storable(type, inner))).to_s]
  end

  private

  def new_scratch(type, scope)
    return "[#{Array.new(between(1, 4)) { storable(type, scope, 1) }.join(', ')}]" if chance(0.5)

    "Array.new(#{term(:int, scope, 0).join('%', literal(5))} + 1, #{storable(type, scope, 1)})"
  end

  def nested(scope) = statements(scope.with(depth: scope.depth - 1), between(1, 2))

  def modified(line, scope) = chance(0.25) ? "#{line} #{pick(%w[if unless])} #{term(:flag, scope, 1)}" : line

  def assignment(scope)
    type = pick(scope.writable.keys)
    [modified("#{pick(scope.writable[type])} = #{storable(type, scope)}", scope)]
  end

  def exchange(scope)
    types = Array.new(2) { pick(scope.writable.keys) }
    ["#{types.map { |type| pick(scope.writable[type]) }.join(', ')} = #{types.map { |type| storable(type, scope, 1) }.join(', ')}"]
  end

  def update(scope)
    type = pick(%i[int float])
    name = pick(scope.writable[type])
    ["#{name} #{pick(%w[+= -= *=])} #{storable(type, scope)}", "#{name} %= #{type == :int ? 983 : 71.25}"]
  end

  def scratch_store(scope)
    type, names = pick(scope.scratch.to_a)
    return unless type
    return [modified("#{names[0]} = #{new_scratch(type, scope)}", scope)] if chance(0.25)

    [modified("#{names[0]}[#{index_into(names[0], scope, 1)}] = #{storable(type, scope, 1)}", scope)]
  end

  def jump(scope)
    word, type = scope.exit
    jumps = scope.in_loop ? %w[break next] : []
    jumps << "#{word} #{storable(type, scope, 1).at_least(Term.level('.')).sub(/\A[(-]/) { "0 + #{_1}" }}" if type && (word == "return" || !scope.in_loop)
    jumps.empty? ? nil : ["#{pick(jumps)} if #{term(:flag, scope, 1)}"]
  end

  def branch(scope)
    lines = ["#{word = pick(%w[if if unless])} #{term(:flag, scope)}", *indent(nested(scope))]
    lines += ["elsif #{term(:flag, scope, 1)}", *indent(nested(scope))] if word == "if" && chance(0.3)
    lines += ["else", *indent(nested(scope))] if chance(0.5)
    lines << "end"
  end

  def choice(scope)
    subject, *arms = chance(0.5) ? [term(:symbol, scope, 1), ":red, :amber", ":blue"] : ["(#{term(:int, scope, 1)}) % 4", "0", "3, 1.0"]
    ["case #{subject}", *arms.flat_map { |arm| ["when #{arm}", *indent(nested(scope))] }, "end"]
  end

  def chosen_value(scope)
    type = pick(%i[int float])
    ["#{pick(scope.writable[type])} = if #{term(:flag, scope, 1)}", *indent([nested(scope), storable(type, scope, 1).to_s]),
     "else", "  #{storable(type, scope, 1)}", "end"]
  end

  def counted_loop(scope)
    member = fresh("k")
    count = "(#{term(:int, scope, 1).join('%', literal(5))})"
    head = pick(["#{count}.times do |#{member}|", "for #{member} in 1..#{count}", "#{collection(scope)}.each do |#{member}|",
                 "FLOATS.each_with_index do |_, #{member}|"])
    enclose(head, nested(scope.naming(:int, member).with(in_loop: true)))
  end

  def open_loop(scope)
    turns = fresh("t")
    test = term(:flag, scope, 1)
    head = chance(0.5) ? "while #{turns} < 4 && #{test.at_least(3)}" : "until #{turns} > 2 || #{test.at_least(2)}"
    ["#{turns} = 0", *enclose(head, ["#{turns} += 1", nested(scope.naming(:int, turns).with(in_loop: true))])]
  end
end
