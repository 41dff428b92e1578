# Equals who hand small sums to strangers at random. Their wealth tends to an exponential
# distribution, whose Gini coefficient is 1/2.
COUNT = input(:people, Integer)
LARGEST_GIFT = input(:largest_gift, Integer)

class Person
  attr_reader :wealth, :gift, :recipient

  def initialize(number, wealth)
    @number = number
    @wealth = wealth
    @gift = 0
    @recipient = number
  end

  # Nobody may write to another, so a gift is posted, and its recipient collects it in the next pass.
  def give
    @gift = [rand(LARGEST_GIFT + 1), @wealth].min
    @recipient = rand(COUNT)
    @wealth -= @gift
  end

  def collect(mailboxes)
    @wealth += mailboxes[@number].sum(&:gift)
  end
end

def gini(sorted)
  weighted = 0.0
  sorted.each_with_index { |wealth, rank| weighted += (2.0 * rank + 1 - sorted.size) * wealth }
  weighted / sorted.size / sorted.sum
end

start = input(:first_wealth, Integer)
people = Array.new(COUNT) { |number| Person.new(number, start) }

for round in 1..input(:rounds, Integer)
  people.peach(&:give)
  mailboxes = people.pgroup(COUNT, &:recipient)
  people.peach { |person| person.collect(mailboxes) }
  record(:rounds, round: round, richest: people.pmax(&:wealth)) if round % 10 == 0
end

sorted = people.map(&:wealth).sort_by { |wealth| wealth }
output(:total, sorted.sum)
output(:gini, gini(sorted))
record(:percentiles, percentile: (1..99).map { |p| p }, wealth: (1..99).map { |p| sorted[p * COUNT / 100] })
