# SELECT state, COUNT(*), AVG(salary), MAX(age) FROM staff WHERE age > :older_than GROUP BY state
staff = table(:staff, state: Symbol, age: Integer, salary: Float)
older_than = input(:older_than, Integer)

chosen = staff.pselect { |person| person.age > older_than }
chosen.pgroup(&:state).each do |group|
  record(:states, state: group[0].state, staff: group.size, mean_salary: group.psum(&:salary) / group.size,
                  oldest: group.pmax(&:age))
end
output(:chosen, chosen.size)
