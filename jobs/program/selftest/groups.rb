# A sort with more keys than one pass takes, and more elements than one team does.
groups = (0...9031).pgroup(2500) { |i| (i * i - 7) / 5 % 2500 }
output(:checksum, (0...groups.size).sum { |key| groups[key].empty? ? 0 : key * groups[key][groups[key].size / 2] })
