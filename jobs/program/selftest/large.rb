# Methods that call one another so often that they stay functions, and more waves than a GPU inlines.
def churn0(n)
  (n * 31 + 7) % 1009
end

def churn1(n)
  churn0(churn0(churn0(churn0(churn0(n)))))
end

def churn2(n)
  churn1(churn1(churn1(churn1(churn1(n)))))
end

def churn3(n)
  churn2(churn2(churn2(churn2(churn2(n)))))
end

def churn4(n)
  churn3(churn3(churn3(churn3(churn3(n)))))
end

def wave(x)
  Math.sin(Math.cos(Math.exp(Math.tanh(Math.erf(x + 0.25))))) + x / 2
end

output(:churned, (0...21).psum { |i| i.odd? ? churn4(i) : churn2(i) })
output(:waves, (0...21).psum { |i| wave(wave(wave(wave(wave(wave(wave(i * 0.1))))))) })
