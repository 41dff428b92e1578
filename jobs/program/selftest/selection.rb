# A selection from more elements than one team takes.
chosen = (0...9077).pselect { |i| i * 37 % 100 < 31 }
output(:chosen, [chosen.size, chosen[9], chosen[-9]])
