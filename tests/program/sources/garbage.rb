class Link
  attr_reader :values, :before

  def initialize(values, before)
    @values = values
    @before = before
  end
end

chain = nil
768.times do |round|
  litter = Array.pnew(1 << 20) { round }
  Link.new(litter, chain)
  chain = Link.new([litter[-1]], chain)
end

sum = 0
while chain
  sum += chain.values[0]
  chain = chain.before
end
output(:sum, sum)
