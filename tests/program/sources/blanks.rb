# Every way in which a blank gets into a series.
class Herd
  attr_reader :leader

  def initialize(size)
    @leader = nil
    @leader = :ada if size > 0
  end
end

def oldest(ages)
  return nil if ages.empty?

  ages.max
end

(0..2).each do |size|
  ages = Array.new(size) { |i| 10 * i }
  halves = ages.map { |age| age > 0 ? age / 2.0 : nil }
  record(:herds, oldest: oldest(ages), leader: Herd.new(size).leader, unknown: oldest(ages).nil?,
                 even: size > 0 ? size.even? : nil, never: nil, mean: ages.pmean(&:to_f).mean)
  record(:halves, half: halves)
end
record(:halves, half: nil)
record(:halves, half: Array.new(2, nil))
record(:halves, half: [-1 / 0.0, 1.5])
