# An infection that spreads along a network of contacts. An edge's weight is the hours that two people spend
# together each day.
CONTACTS = network(:contacts)
RISK = input(:risk_per_hour, Float)
RECOVERY = input(:daily_recovery, Float)

class Person
  attr_reader :state

  def initialize(node, state)
    @node, @state = node, state
  end

  def hours_exposed(people)
    CONTACTS.neighbors(@node).zip(CONTACTS.weights(@node)).sum do |other, hours|
      people[other].state == :ill ? hours : 0
    end
  end

  def live(people)
    case @state
    when :well then @state = :ill if rand > (1 - RISK)**hours_exposed(people)
    when :ill then @state = :immune if rand < RECOVERY
    end
  end
end

first_case = CONTACTS.ids.index(input(:first_case, Integer)) || raise("first_case is not among the contacts")
people = Array.pnew(CONTACTS.size) { |node| Person.new(node, node == first_case ? :ill : :well) }

for day in 1..input(:days, Integer)
  people.peach { |person| person.live(people) }
  record :curve, day: day, ill: people.pcount { |p| p.state == :ill }, immune: people.pcount { |p| p.state == :immune }
end

output :attack_rate, people.pcount { |p| p.state != :well }.to_f / people.size
