/* What the households in a lane of cells do under a policy. */

typedef struct Behaviour {
    real cash;
    real saved;
    real consumption;
    real hours;
    real utility;
    real disutility;
} Behaviour;

/* `consumption` and `places` start at the row. */
INLINE Behaviour behaviour_at(Households households, uint row, uint point, Table consumption, Table places)
{
    const Shape shape = households.shape;
    const Budget budget = households.situations[row / shape.incomes].budget;
    const double level = level_of(households, row);
    Behaviour is;

    is.cash = budget_cash(budget, load_lanes(households.grid + point), level);
    is.saved = values_at(households.grid, load_lanes(places + point));
    is.consumption = load_lanes(consumption + point);
    is.hours = hours_of(budget, is.cash, level, is.consumption, is.saved);
    is.utility = utility(greater(is.consumption, utility_floor(shape, consumption)), shape.risk_aversion);
    is.disutility = disutility(shape, is.hours);
    return is;
}
