require_relative "draws"
require_relative "table"

module Throng
  # What one run reads, what it has given so far, and whose turn it is to draw.
  class Job
    MAX_PRINTED_LINES = 10_000

    attr_reader :draws, :log

    def initialize(spec, folder)
      @params = spec.fetch("params")
      @seed = spec.fetch("seed", 1)
      @folder = folder
      @passes = 0
      @draws = Draws.new(@seed, 0, 0)
      @outputs = {}
      @series = {}
      @log = []
      @printed = 0
    end

    def source
      source = @params.fetch("source")
      source.is_a?(String) ? source : text_of(source)
    end

    def result = { summary: { outputs: @outputs, chosen: {}, warnings: [] }, series: @series, log: @log }

    # Maps the elements, giving each its own draws of the next pass.
    def pass(elements)
      sequential = @draws
      @passes += 1
      elements.each_with_index.map do |element, position|
        @draws = Draws.new(@seed, position, @passes)
        yield element
      end
    ensure
      @draws = sequential
    end

    def input(name, type, default)
      value = @params.fetch("inputs", {}).fetch(name.to_s, default)
      raise KeyError, "the input #{name} is missing" if value.nil?

      convert(value, type)
    end

    def table(name, columns)
      given = @params.fetch("tables").fetch(name.to_s)
      table = given.is_a?(Array) ? Table.new(given) : Table.parse(text_of(given))
      row_class = Class.new { attr_reader(*columns.keys) }
      table.cells(columns.keys).map do |cells|
        row = row_class.new
        columns.zip(cells) { |(column, type), cell| row.instance_variable_set("@#{column}", convert(cell, type)) }
        row
      end
    end

    def output(name, value)
      @outputs[name] = Marshal.load(Marshal.dump(value))
    end

    def record(name, columns)
      rows = columns.values.grep(Array).first&.size || 1
      series = @series[name] ||= columns.transform_values { [] }
      columns.each { |column, value| series[column].concat(value.is_a?(Array) ? value : [value] * rows) }
    end

    def progress(stage, iteration, residual)
      @log << { stage: stage, iteration: iteration, residual: residual.finite? ? residual : nil }
    end

    def print_line(text)
      @printed += 1
      @log << { stage: :print, iteration: @printed, residual: nil, text: text } if @printed <= MAX_PRINTED_LINES
    end

    private

    def text_of(file)
      file.fetch("text") { File.read(File.expand_path(file.fetch("path"), @folder), encoding: "bom|utf-8") }
    end

    def convert(value, type)
      return value.map { |item| convert(item, type.first) } if type.is_a?(Array)
      return value.to_s.to_sym if type == Symbol
      return Float(value) if type == Float

      Rational(value).to_i
    end
  end
end
