# Cars and pedestrians that wander a street network. This is the kind `traffic` itself.
# Distances are in miles and speeds in miles an hour.
HOURS = input(:tick_seconds, Float) / 3600
WEATHER = input(:weather, Float)
CAR_LOW = input(:car_speed_mph, [Float])[0]
CAR_HIGH = input(:car_speed_mph, [Float])[1]
WALK_LOW = input(:pedestrian_speed_mph, [Float])[0]
WALK_HIGH = input(:pedestrian_speed_mph, [Float])[1]
JAM = input(:jam_cars_per_lane_mile, Float, 0.0) # 0 for no congestion
LEAST_FACTOR = input(:min_speed_factor, Float, 0.1)

# Nodes are numbered from 0. `cars` and `pedestrians` are 1 where they may go, and otherwise 0.
STREETS = table(:streets, from: Integer, to: Integer, length: Float, mph: Float, lanes: Float,
                          cars: Integer, pedestrians: Integer)
NODES = STREETS.map { |s| [s.from, s.to].max }.max + 1

# For each street, those of `usable` that leave its end; from a dead end, all of them.
def exits_among(usable)
  leaving = usable.pgroup(NODES) { |s| STREETS[s].from }
  STREETS.map { |s| leaving[s.to].empty? ? usable : leaving[s.to] }
end

ROADS = (0...STREETS.size).select { |s| STREETS[s].cars == 1 }
PATHS = (0...STREETS.size).select { |s| STREETS[s].pedestrians == 1 }
ROAD_EXITS = exits_among(ROADS)
PATH_EXITS = exits_among(PATHS)
LENGTHS = STREETS.map(&:length)
LIMITS = STREETS.map(&:mph)
ROOMS = STREETS.map { |s| JAM * s.length * s.lanes } # the cars that jam a street

class Agent
  attr_reader :street, :miles, :crossings

  def initialize(usable)
    enter(usable[rand(usable.size)])
    @position = rand * @length
    @miles = 0.0
    @crossings = 0
  end

  # What every tick needs of the street is kept in fields, which stay in registers.
  def enter(street)
    @street = street
    @length = LENGTHS[street]
  end

  def move(crowds)
    step = [speed(crowds) * HOURS, -@position].max
    @position += step
    @miles += step
    while @position >= @length
      @position -= @length
      @crossings += 1
      choices = exits
      enter(choices[rand(choices.size)])
    end
  end
end

class Car < Agent
  def initialize
    @top = 0.0 # until it is drawn, after the street and the position
    super(ROADS)
    @top = CAR_LOW + (CAR_HIGH - CAR_LOW) * rand
    enter(@street)
  end

  def enter(street)
    super(street)
    @free = [LIMITS[street], @top].min * WEATHER
    @room = ROOMS[street]
  end

  def exits
    ROAD_EXITS[@street]
  end

  def speed(crowds)
    return @free if JAM == 0.0

    @free * [LEAST_FACTOR, 1 - (crowds[@street] - 1) / @room].max
  end
end

class Pedestrian < Agent
  def initialize
    super(PATHS)
  end

  def exits
    PATH_EXITS[@street]
  end

  def speed(_crowds)
    (WALK_LOW + (WALK_HIGH - WALK_LOW) * rand) * WEATHER
  end
end

def count_by_street(agents)
  agents.ptally(STREETS.size, &:street)
end

def total_miles(agents)
  agents.psum(&:miles)
end

car_count = input(:cars, Integer)
count = car_count + input(:pedestrians, Integer)
agents = Array.new(count) { |j| (j + 1) * car_count / count > j * car_count / count ? Car.new : Pedestrian.new }
cars = agents.pselect { |agent| agent.is_a?(Car) }
walkers = agents.pselect { |agent| agent.is_a?(Pedestrian) }

ticks = input(:ticks, Integer)
every = input(:record_every, Integer)
cars_on = count_by_street(cars)
walkers_on = []
car_totals = Array.new(STREETS.size, 0)
walker_totals = Array.new(STREETS.size, 0)
samples = 0
tick = 0
while tick < ticks
  # Without congestion the agents are independent, and run from one sample to the next at a stretch.
  stretch = JAM == 0.0 ? [every, ticks - tick].min : 1
  agents.peach(stretch) { |agent| agent.move(cars_on) }
  tick += stretch
  cars_on = count_by_street(cars)
  next unless tick % every == 0 || tick == ticks

  walkers_on = count_by_street(walkers)
  STREETS.size.times do |s|
    car_totals[s] += cars_on[s]
    walker_totals[s] += walkers_on[s]
  end
  samples += 1
  record(:ticks, tick: tick, car_miles: total_miles(cars), pedestrian_miles: total_miles(walkers),
                 crossings: agents.psum(&:crossings), max_street_cars: cars_on.max)
  progress(:ticks, tick, (ticks - tick).to_f / ticks)
end

record(:streets, cars: cars_on, pedestrians: walkers_on,
                 mean_cars: car_totals.map { |total| total.to_f / samples },
                 mean_pedestrians: walker_totals.map { |total| total.to_f / samples })
output(:car_miles, total_miles(cars))
output(:pedestrian_miles, total_miles(walkers))
output(:crossings, agents.psum(&:crossings))
