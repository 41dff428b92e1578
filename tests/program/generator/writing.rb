# Choosing, naming and indenting, for any generator that has a @random.
module Writing
  def pick(choices) = choices.sample(random: @random)

  def chance(share) = @random.rand < share

  def between(low, high) = @random.rand(low..high)

  def fresh(prefix) = "#{prefix}#{@names = (@names || 0) + 1}"

  def indent(lines) = lines.flatten.map { |line| "  #{line}" }

  def enclose(head, lines) = [head, *indent(lines), "end"]

  # Calls one of the methods, and another for as long as they give nil, which means "not here".
  def one_of(names, *arguments)
    loop do
      result = send(pick(names), *arguments)
      return result if result
    end
  end
end
