module Throng
  # The random words of one element in one pass, from Philox4x32-10.
  class Draws
    WORD = 2**32

    def initialize(seed, position, pass)
      @key = seed.divmod(WORD).reverse
      @counter = [0, position, *pass.divmod(WORD).reverse]
      @words = []
    end

    def used? = @counter[0].positive?

    def below(bound) = word * bound / WORD

    def uniform = (word + 0.5) / WORD

    # Newton's method on the logarithm of the tail, which is concave, so that it converges from any start.
    def normal
      p = uniform
      tail = [p, 1 - p].min
      x = Math.sqrt(-2 * Math.log(2 * tail))
      6.times do
        beyond = Math.erfc(x / Math.sqrt(2)) / 2
        x += Math.log(beyond / tail) * beyond * Math.sqrt(2 * Math::PI) * Math.exp(x * x / 2)
      end
      p < 0.5 ? -x : x
    end

    private

    def word
      if @words.empty?
        @words = philox(@counter, *@key)
        @counter[0] += 1
      end
      @words.shift
    end

    def philox(words, key_low, key_high)
      10.times do |round|
        first_high, first_low = (words[0] * 0xD2511F53).divmod(WORD)
        second_high, second_low = (words[2] * 0xCD9E8D57).divmod(WORD)
        words = [second_high ^ words[1] ^ (key_low + round * 0x9E3779B9) % WORD, second_low,
                 first_high ^ words[3] ^ (key_high + round * 0xBB67AE85) % WORD, first_low]
      end
      words
    end
  end
end
