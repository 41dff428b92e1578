require_relative "draws"
require_relative "network"
require_relative "table"

module Throng
  # What one run reads, what it has given so far, and whose turn it is to draw.
  class Job
    MAX_PRINTED_LINES = 10_000
    MAX_PROGRESS_ENTRIES = 1_000_000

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
      @progress_entries = 0
      @warnings = {}
    end

    def source
      source = @params.fetch("source")
      source.is_a?(String) ? source : text_of(source)
    end

    def result
      report_dropped(@printed, MAX_PRINTED_LINES, "lines of `puts`", "Use `record` for long results.")
      report_dropped(@progress_entries, MAX_PROGRESS_ENTRIES, "entries of `progress`", "Call it less often.")
      { summary: { outputs: @outputs, chosen: {}, warnings: @warnings.values }, series: @series, log: @log }
    end

    # Maps the elements, giving each its own draws of the next pass. The pass is taken if one of them draws.
    def pass(elements, always_taken: false)
      sequential = @draws
      is_taken = always_taken
      values = elements.each_with_index.map do |element, position|
        @draws = Draws.new(@seed, position, @passes + 1)
        yield(element).tap { is_taken ||= @draws.used? }
      end
      @passes += 1 if is_taken
      values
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

    def network(name, is_directed)
      given = @params.fetch("tables").fetch(name.to_s)
      return Network.new(Network.parse(text_of(given)), is_directed) unless given.is_a?(Array)

      Network.new(given.map { |row| [row["source"] || row["from"], row["target"] || row["to"], row["weight"]] }, is_directed)
    end

    def output(name, value)
      @outputs[name] = Marshal.load(Marshal.dump(value))
    end

    def record(name, columns, line)
      rows = columns.values.grep(Array).first&.size || 1
      series = @series[name] ||= columns.transform_values { [] }
      columns.each do |column, given|
        cells = series[column]
        (given.is_a?(Array) ? given : [given] * rows).each do |value|
          is_blank = value.is_a?(Float) && !value.finite?
          warn_not_finite(name, column, cells.size + 1, line, value) if is_blank
          cells << (is_blank ? nil : value)
        end
      end
    end

    def progress(stage, iteration, residual)
      return if (@progress_entries += 1) > MAX_PROGRESS_ENTRIES

      @log << { stage: stage, iteration: iteration, residual: residual.finite? ? residual : nil }
    end

    def print_line(text)
      @printed += 1
      @log << { stage: :print, iteration: @printed, residual: nil, text: text } if @printed <= MAX_PRINTED_LINES
    end

    private

    def warn_not_finite(series, column, row, line, value)
      @warnings[[series, column]] ||=
        "The column `#{column}` of `#{series}` is blank where its value is not finite, first in row #{row}, " \
        "where line #{line} gave it #{value}. Record nil where a blank is meant."
    end

    def report_dropped(count, limit, what, remedy)
      return if count <= limit

      text = @warnings[what] = "The log keeps #{limit} #{what}, so the last #{count - limit} were dropped. #{remedy}"
      @log << { stage: :print, iteration: [@printed, MAX_PRINTED_LINES].min + 1, residual: nil, text: text }
    end

    def text_of(file)
      file.fetch("text") { File.read(File.expand_path(file.fetch("path"), @folder), encoding: "bom|utf-8") }
    end

    def convert(value, type)
      return value.map { |item| convert(item, type.first) } if type.is_a?(Array)
      return value.to_s.to_sym if type == Symbol
      return Float(value) if type == Float
      return value.to_s.match?(/\A(true|yes|y|1)\z/i) if type == :Boolean

      Rational(value).to_i
    end
  end
end
