module Throng
  # What pclaim gives.
  class Claims
    # Each bid is a claimant, its target or nil, and its random word.
    def initialize(bids)
      @winners = {}.compare_by_identity
      @prizes = {}.compare_by_identity
      bids.sort_by(&:last).each do |claimant, target, _|
        next if target.nil? || @winners.key?(target)

        @winners[target] = claimant
        @prizes[claimant] = target
      end
    end

    def prize(claimant) = @prizes[claimant]

    def taken?(target) = @winners.key?(target)
  end
end
