# Prints a random valid program:  ruby generate.rb sequential|parallel|smooth SEED
require_relative "generator/agent_program"
require_relative "generator/smooth_program"

kind, seed = ARGV
random = Random.new(Integer(seed))
puts kind == "smooth" ? SmoothProgram.new(random).lines : AgentProgram.new(random, parallel: kind == "parallel").lines
