# An expression's text, how tightly it binds, and a bound on its size. Parentheses are written only where
# Ruby needs them, so that the parser's precedence is tested too.
class Term
  LEVELS = [%w[?], %w[||], %w[&&], %w[== !=], %w[< <= > >=], %w[| ^], %w[&], %w[<< >>], %w[+ -], %w[* / %],
            %w[-@], %w[**], %w[!], %w[.]].freeze

  attr_reader :bound

  def self.level(operator) = LEVELS.index { |operators| operators.include?(operator) }

  def initialize(text, bound = 1, operator = ".")
    @text = text
    @bound = bound
    @level = Term.level(operator)
  end

  def to_s = @text

  def at_least(level) = @level < level ? "(#{@text})" : @text

  def join(operator, right, bound = 1)
    level = Term.level(operator)
    left = at_least(%w[** == !=].include?(operator) ? level + 1 : level)
    Term.new("#{left} #{operator} #{right.at_least(level + 1)}", bound, operator)
  end

  def call(method, bound = @bound) = Term.new("#{at_least(Term.level('.'))}.#{method}", bound)

  def negate = Term.new("-#{at_least(Term.level('**'))}", @bound, "-@")

  def invert = Term.new("!#{at_least(Term.level('!'))}", 1, "!")

  def choose(yes, no)
    Term.new("#{at_least(1)} ? #{yes.at_least(1)} : #{no.at_least(0)}", [yes.bound, no.bound].max, "?")
  end
end
