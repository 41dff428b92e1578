# Counting sorts. On a GPU one work-item totals the bins of a few keys, and a whole team those of many.
groups = (0...1031).pgroup(3) { |i| (i * i - 7) / 5 % 3 }
output(:middles, groups.map { |group| group[group.size / 2] })
chosen = (0...77).pselect { |i| i * 0.37 % 1 < 0.305 }
output(:chosen, [chosen.size, chosen[9]])
