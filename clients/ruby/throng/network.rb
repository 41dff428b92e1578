module Throng
  # What network gives.
  class Network
    NUMBER = /\A[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\z/i
    WHOLE = /\A[-+]?\d+(\.0|\.\d+e\+\d+)?\z/

    attr_reader :ids, :size

    # The edges of a text: two ids and perhaps a weight on each line.
    def self.parse(text)
      lines = text.delete_prefix("\uFEFF").lines.map { |line| cells_of(line) }.reject(&:empty?)
      columns = columns_of(*lines)
      columns ? lines.drop(1).map { |cells| columns.map { |column| cells[column] } } : lines
    end

    def self.cells_of(line)
      line = line.sub(/\{(?:'.*)?\}\s*\z/) { |attributes| attributes[/'weight': ([^,}]*)/, 1] }
      line = line.sub(/#.*|\A%.*/, "").strip
      line = line.tr(",;", ".,") if line.include?(";")
      cells = line.split(/\s*[,\t]\s*|\s+/)
      cells = line.split(/\s*[,\t]\s*/) if line.match?(/[,\t]/) && !(cells.size == 3 && cells[2].match?(NUMBER))
      cells.map { |cell| cell.delete('"') }
    end

    # Those of the two ends and the weight, if the first line is a header. A first one with no name numbers the rows.
    def self.columns_of(first, *rest)
      from, to, weight = [/source|from/i, /target|to/i, /weight/i].map do |names|
        first.index { |name| name[names] == name }
      end
      return [from, to, *(weight || (first.each_index.reject { |i| first[i].empty? } - [from, to]).first)] if from && to
      return [1, 2, 3] if first[0].empty?

      [0, 1, 2] if header?(first, *rest)
    end

    def self.header?(first, *rest)
      first[0].match?(/\A(source|from)\z/i) || first.each_index.any? do |column|
        cells = rest.filter_map { |line| line[column] }
        !first[column].match?(NUMBER) && cells.any? && cells.all?(NUMBER)
      end
    end

    def initialize(edges, is_directed)
      are_integers = edges.all? { |edge| edge.first(2).map(&:to_s).all?(WHOLE) }
      numbers = Hash.new { |known, id| known[id] = known.size }
      @weights = Hash.new { |known, node| known[node] = {} }
      edges.each do |edge|
        ends = edge.first(2).map { |id| numbers[are_integers ? id.to_r.to_i : id.to_s.to_sym] }
        (is_directed ? [ends] : [ends, ends.reverse]).each { |from, to| join(from, to, (edge[2] || 1).to_f) }
      end
      @ids = numbers.keys
      @size = numbers.size
    end

    def neighbors(node) = @weights[node].keys

    def weights(node) = @weights[node].values

    def distances(origin)
      best = Array.new(size) { |node| node == origin ? 0.0 : Float::INFINITY }
      improved = [origin]
      while (node = improved.shift)
        nearer = @weights[node].select { |other, weight| best[node] + weight < best[other] }
        nearer.each { |other, weight| best[other] = best[node] + weight }
        improved.concat(nearer.keys)
      end
      best
    end

    private

    def join(from, to, weight)
      @weights[from][to] = [weight, *@weights[from][to]].min
    end
  end
end
