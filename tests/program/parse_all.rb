# Parses each source of a JSON array, as `ruby -c` would, and prints those that are not Ruby.
require "json"

strays = JSON.parse(File.read(ARGV[0])).uniq.reject do |source|
  RubyVM::AbstractSyntaxTree.parse(source)
rescue SyntaxError
  false
end
abort strays.map(&:inspect).join("\n") unless strays.empty?
