/* What a household with some cash saves, read off a row of the endogenous grid that policy.cl finds. */

/* Where some cash lies beside one cell of a row's endogenous grid: the cash at which each point is saved. */
typedef struct Choice {
    real cell;
    real unbounded; /* the share of the way across it */
    real place;
    real saved;
    real gap;
    real reach; /* one over the cell's width in cash */
} Choice;

INLINE Choice choose_in_cell(Table grid, Table endogenous, Budget budget, real cash, real guess)
{
    const ints cells = to_ints(guess);
    const Pairs saved = cell_ends(grid, cells);
    const Pairs consumed = cell_ends(endogenous, cells);
    const real low = budget.price_root * consumed.left + budget.price * saved.left;
    const real high = budget.price_root * consumed.right + budget.price * saved.right;
    Choice choice = {to_real(cells), .gap = saved.right - saved.left, .reach = 1 / (high - low)};

    choice.unbounded = (cash - low) * choice.reach;

    const real weight = lesser(greater(choice.unbounded, 0), 1);
    choice.place = choice.cell + weight;
    choice.saved = saved.left + weight * choice.gap;
    return choice;
}

/* Newton's steps inside a bracket. From the place of an earlier choice it seldom needs even one. */
INLINE Choice choose_savings(Shape shape, Table grid, Table endogenous, Budget budget, real cash, real guess)
{
    real least = 0;
    real most = shape.points - 2;
    Choice choice = choose_in_cell(grid, endogenous, budget, cash, lesser(greater(guess, least), most));

    while (any_lane(lesser(greater(choice.cell + choice.unbounded, least), most + 1) != choice.place)) {
        const mask is_above = choice.unbounded > 1 & choice.cell < most;
        const mask is_below = !(choice.unbounded >= 0) & choice.cell > least;

        least = choose(is_below, least, choose(is_above, choice.cell + 1, choice.cell));
        most = choose(is_above, most, choose(is_below, choice.cell - 1, choice.cell));
        choice = choose_in_cell(grid, endogenous, budget, cash,
                                lesser(greater(choice.cell + choice.unbounded, least), most));
    }
    return choice;
}

INLINE mask is_at_bound(Shape shape, Choice choice)
{
    return (choice.place == 0 | choice.place == shape.points - 1) &
           !(choice.unbounded >= 0 & choice.unbounded <= 1);
}

/* The share of a unit more of cash that is saved. */
INLINE real propensity_of(Shape shape, Choice choice)
{
    return choose(is_at_bound(shape, choice), 0, choice.gap * choice.reach);
}
