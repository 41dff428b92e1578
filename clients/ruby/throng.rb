# The built-ins of Throng's kind `program`, in plain Ruby. A program that succeeds on Throng gives the same
# answers here. Nothing here checks types, races or overflow, and Floats always have 64 bits.
require "json"

require_relative "throng/builtins"
require_relative "throng/job"
require_relative "throng/sections"

module Throng
  class << self
    # The job that is running.
    attr_reader :job

    # Runs the spec, whose {"path": ...} values are relative to the folder. A program defines its classes and
    # constants for good, so one process can run only one.
    def run(spec, folder = ".")
      raise ArgumentError, "only the kind program runs under Ruby" unless spec["kind"] == "program"

      @job = Job.new(spec, folder)
      eval(@job.source, EMPTY_BINDING, "source")
      @job.result
    end
  end
end

Throng::EMPTY_BINDING = binding
