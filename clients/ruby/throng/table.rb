require "csv"

module Throng
  # Rows of cells by name. As on Throng, blank rows, spaces around a cell and a header's spelling do not matter.
  class Table
    def self.parse(text)
      lines = CSV.parse(text).map { |cells| cells.map { |cell| cell.to_s.strip } }
      header, *rows = lines.reject { |cells| cells.all?(&:empty?) }
      new(rows.map { |cells| header.zip(cells).to_h })
    end

    def initialize(rows)
      @rows = rows.map { |row| row.transform_keys { |name| plain(name) } }
    end

    # For each row, its cells in those columns.
    def cells(columns) = @rows.map { |row| columns.map { |column| row.fetch(plain(column)) } }

    private

    def plain(name) = name.to_s.downcase.delete(" _-")
  end
end
