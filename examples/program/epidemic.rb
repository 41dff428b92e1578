# An epidemic among people who meet at random: susceptible, then infected, then recovered.
MEETINGS = input(:meetings_a_day, Integer)
RISK = input(:risk_a_meeting, Float)
RECOVERY = 1 / input(:days_infectious, Float)
PROTECTION = input(:vaccine_protection, Float)

class Person
  attr_reader :state

  def initialize(state)
    @state = state
  end

  def risk
    RISK
  end

  # Others are seen as they were when the day began, so the order of the people does not matter.
  def live(people)
    case @state
    when :susceptible
      sick = (1..MEETINGS).count { people[rand(people.size)].state == :infected }
      @state = :infected if (1..sick).any? { rand < risk }
    when :infected
      @state = :recovered if rand < RECOVERY
    end
  end
end

class Vaccinated < Person
  def risk
    super() * (1 - PROTECTION)
  end
end

first_cases = input(:first_cases, Integer)
coverage = input(:vaccinated_share, Float)
people = Array.new(input(:people, Integer)) do |i|
  state = i < first_cases ? :infected : :susceptible
  rand < coverage ? Vaccinated.new(state) : Person.new(state)
end

day = 0
peak = 0
infected = first_cases
while infected > 0 && day < input(:days, Integer)
  people.peach { |person| person.live(people) }
  day += 1
  infected = people.pcount { |person| person.state == :infected }
  recovered = people.pcount { |person| person.state == :recovered }
  peak = [peak, infected].max
  record(:curve, day: day, susceptible: people.size - infected - recovered, infected: infected,
                 recovered: recovered)
end

output(:days, day)
output(:peak_infected, peak)
output(:attack_rate, 1 - people.pcount { |person| person.state == :susceptible }.to_f / people.size)
