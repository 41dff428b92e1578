# Random uses of spaces, grids, claims, births and joins, for an AgentProgram.
module Interactions
  INTERACTIONS = %i[space grid contest births join].freeze

  private

  def edges = pick(%w[:torus :box])

  def about_other = on_agent(true).with(objects: %w[agent other])

  def space
    sides = [pick([3.5, 12, 400]), pick([2, 9.25, 300])]
    place = "agent.level.abs % #{sides[0]}, agent.count % #{sides[1]}"
    ["sky = agents.pspace(#{sides.join(', ')}, 2.5, #{edges}) { |agent| [#{place}] }",
     enclose("agents.peach do |agent|", [
               enclose("sky.each_near(#{place}, 2.5) do |other, dx, dy|",
                       ["#{pick(%w[next break])} if #{term(:flag, about_other, 1)}",
                        "agent.level = (agent.level / 2 + dx - 3 * dy + other.level) % 37.5"])
             ]),
     result_of(["agents.pmap { |agent| (sky.nearest(#{place}, 2) { |other| other != agent } || agent).count }"])]
  end

  def grid
    sides = [between(1, 6), between(1, 6)]
    place = "agent.count % #{sides[0]}, agent.level.floor % #{sides[1]}"
    ["town = agents.pgrid(#{sides.join(', ')}, #{edges}) { |agent| [#{place}] }",
     result_of(enclose("agents.pmap do |agent|", [
                         "total = town.at(#{place}).sample.count",
                         enclose("town.each_around(#{place}, #{between(0, 3)}) do |other, dx, dy|",
                                 ["total = (3 * total + dx + 5 * dy + #{storable(:int, about_other, 1)}) % 997"]),
                         "total"
                       ]))]
  end

  def contest
    ["claims = agents.pclaim { |agent| #{term(:flag, on_agent(true), 1).at_least(1)} ? agent.friend : agents.sample }",
     "agents.peach { |agent| agent.friend = claims.prize(agent) }",
     result_of(["agents.map { |agent| (agent.friend ? agent.friend.count : 0) + (claims.taken?(agent) ? 5000 : 0) }"])]
  end

  def births
    young = "#{term(:flag, on_agent(true), 1).at_least(1)} ? Left.new(agent.count) : Right.new(#{storable(:int, on_agent(true), 1)})"
    ["agents = agents.pselect { |agent| #{term(:flag, on_agent(false), 1)} } + agents.pmap { |agent| #{young} }",
     "agents.peach { |agent| agent.step(1, 2.5) }"]
  end

  def join
    ["firsts = agents.pgroup(&:count).map(&:first).select { |agent| agent.count % 3 != 0 }",
     "agents.pjoin(firsts, :count) { |agent, other| agent.level = #{storable(:float, about_other, 1)} }"]
  end
end
