require_relative "expressions"
require_relative "interactions"
require_relative "statements"
require_relative "writing"

# A random model: functions, a family of classes, and work on a population of them. A parallel one does that
# work in sections; a sequential one builds no kernel, and so is much quicker to try.
class AgentProgram
  include Writing
  include Expressions
  include Statements
  include Interactions

  FIELDS = { int: ["@count"], float: ["@level"], flag: ["@lit"], symbol: ["@colour"] }.freeze
  SECTIONS = %i[mapping reduction custom_reduction selection grouping mean].freeze

  def initialize(random, parallel:)
    @random = random
    @parallel = parallel
    @social = chance(0.6) # whether agents read each other, which keeps ticks from being fused
    @pure = Scope.new(readable: {}, writable: {}, objects: [], arrays: { int: ["INTS"], float: ["FLOATS"] }, scratch: {},
                      functions: {}, depth: 1)
  end

  def lines
    [constants, functions, base_class, subclass("Left", "Base"), subclass("Right", "Base"), population, work,
     report].flatten
  end

  private

  def constants
    ["INTS = Array.new(#{between(1, 6)}) { rand(40) - 15 }", "FLOATS = Array.new(#{between(1, 5)}) { rand * 9 - 3 }",
     "RANKS = { red: 2, :blue => 5 }", "TALLY = INTS.each_with_object(Hash.new(0)) { |n, seen| seen[n] += 1 }"]
  end

  def with_parameters(scope) = scope.naming(:int, "n").naming(:float, "x")

  def functions
    %i[int float].map do |type|
      name = fresh("f")
      lines = enclose("def #{name}(n, x)", valued_body(type, with_parameters(@pure), "return", 1))
      @functions = (@functions || {}).merge(type => [name])
      lines
    end
  end

  def calling = @pure.with(functions: @functions)

  def in_method = with_parameters(calling.with(readable: FIELDS, objects: ["self"]))

  def base_class
    start = ["@count = n", "@level = rand * 20", "@lit = n.odd?", "@colour = #{pick(SYMBOLS)}", "@friend = nil", "@noise = 0.0"]
    enclose("class Base", ["attr_reader :lit, :colour, :noise", "attr_accessor :count, :level, :friend",
                           enclose("def initialize(n)", start), score_method, step_method([])])
  end

  def score_method = enclose("def score(n, x)", storable(:int, in_method.with(functions: {})).to_s.lines)

  def step_method(first)
    lines, scope = body(in_method.with(writable: FIELDS, may_draw: true, depth: @parallel ? 1 : 3), @parallel ? 2 : 3)
    changes = FIELDS.map { |type, names| "#{names[0]} = #{storable(type, scope, 1)}" }.sample(2, random: @random)
    changes << "@friend = @friend.friend if @friend && @friend.friend" if @social && chance(0.4)
    enclose("def step(n, x)", [first, lines, changes, "@noise += #{inexact(scope)}"])
  end

  def subclass(name, parent)
    step = chance(0.7) ? step_method(chance(0.4) ? ["#{pick(['super(n + 1, x)', 'super'])} if @lit"] : []) : []
    enclose("class #{name} < #{parent}", [chance(0.6) ? score_method : [], step])
  end

  def population
    ["agents = Array.new(#{between(2, 70)}) do |n|",
     "  case rand(3) when 0 then Base.new(n) when 1 then Left.new(-n) else Right.new(2 * n) end", "end",
     "agents.each { |agent| agent.friend = rand(4) == 0 ? nil : agents[rand(agents.size)] }",
     *("agents = agents.shuffle" if chance(0.4)), "outer = rand(100)"]
  end

  def on_agent(may_draw)
    functions = @functions.merge(int: [*@functions[:int], "agent.score"])
    calling.with(objects: ["agent"], functions: functions, may_draw: may_draw).naming(:int, "outer")
  end

  def work
    return [ticks, send(pick(SECTIONS)), send(pick(INTERACTIONS))] if @parallel

    [enclose("3.times do |tick|", ["agents.each { |agent| agent.step(tick, 1.5) }"]), Array.new(3) { mapping },
     "output(:sorted, agents.sort_by { |agent| #{term(pick(%i[int float symbol]), on_agent(true))} }.map(&:count))",
     "output(:chosen, agents.select { |agent| #{term(:flag, on_agent(true))} }.map(&:level))"]
  end

  def ticks
    some = chance(0.3) ? ".select { |agent| agent.count % 3 != 0 }" : ""
    enclose("2.times do |round|", [
              enclose("agents#{some}.peach(#{between(1, 4)}) do |agent, tick|",
                      ["agent.step(tick + round, 0.5)", "next if agent.lit", "agent.count = #{storable(:int, on_agent(true), 1)}"]),
              "agents[round].level = 2.5"
            ])
  end

  def valued_block(head, type, may_draw)
    enclose("#{head} do |agent|", valued_body(type, on_agent(may_draw).with(depth: 2), "next", 2))
  end

  def result_of(lines, tail = "")
    name = fresh("r")
    ["#{name} = #{lines[0]}", *lines[1..], "output(:#{name}, #{name}#{tail})"]
  end

  def mapping
    type = pick(%i[int float])
    lines = valued_block(@parallel ? "agents.pmap" : "agents.map", type, true)
    lines[-1] += ".pmap { |m| #{storable(type, @pure.with(may_draw: true).naming(type, 'm'))} }" if @parallel && chance(0.6)
    lines[-1] += ".#{pick(%w[psum pmin pmax])}" if @parallel && chance(0.3)
    result_of(lines)
  end

  def reduction = result_of(valued_block("agents.#{pick(%w[psum pmin pmax])}", pick(%i[int float]), false))

  def custom_reduction
    type = pick(%i[int float])
    combined = storable(type, calling.naming(type, "a").naming(type, "b"))
    result_of(["agents.map(&:#{type == :int ? 'count' : 'level'}).preduce { |a, b| (a - b + (#{combined})) % 89 }"])
  end

  def selection
    test = "{ |agent| #{term(:flag, on_agent(false))} }"
    chance(0.5) ? result_of(["agents.pselect #{test}"], ".map(&:level)") : result_of(["agents.pcount #{test}"])
  end

  def grouping
    key = "(7) { |agent| #{term(:int, on_agent(false)).join('%', literal(7))} }"
    return result_of(["agents.ptally#{key}"]) if chance(0.3)

    key = " { |agent| #{term(pick(%i[int symbol]), on_agent(false))} }" if chance(0.5)
    result_of(["agents.pgroup#{key}"], ".map { |group| group.map(&:level) }")
  end

  def mean
    lines = valued_block("estimate = agents.pmean", :float, true)
    [lines, "output(:mean, estimate.mean)", "output(:stderr, estimate.stderr)"]
  end

  def report
    columns = %w[count level lit colour noise].map { |name| "#{name}: agents.map(&:#{name})" }
    ["record(:agents, #{columns.join(', ')})", "output(:next_draw, rand)"]
  end
end
